/* Readers, which turn an option's text into a field of struct options, or raise an error. */
#ifndef TFCC_DRIVER_OPTIONS_OPTION_VALUES_H
#define TFCC_DRIVER_OPTIONS_OPTION_VALUES_H

#include "support/arena.h"

#include <stdint.h>

typedef void option_reader(struct arena *arena, const char *option, const char *text, void *field);

option_reader read_switch;        /* bool */
option_reader read_text;          /* const char * */
option_reader read_list;          /* string_list */
option_reader read_count;         /* int64_t, from 1 up */
option_reader read_counts;        /* struct dims, ascending, from a list with commas */
option_reader read_amount;        /* const double *, from 0 up */
option_reader read_decibels;      /* const double *; minus infinity for 'off' */
option_reader read_size;          /* int64_t, of bytes */
option_reader read_threads;       /* int */
option_reader read_stream;        /* struct stream_choice */
option_reader read_level;         /* bool: whether the code is to be small */
option_reader read_form;          /* bool: whether the output is C */
option_reader read_quantize_mode; /* enum quantize_mode */

#endif
