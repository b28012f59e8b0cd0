/* What is known of the low bits of addresses. Some instructions load more, or reach farther, from
 * an address that is a multiple of a word. */
#ifndef TFCC_LOOP_ALIGNMENT_H
#define TFCC_LOOP_ALIGNMENT_H

#include "loop/loop.h"

/* By function and then by value: a power of two that divides it in every call. */
int **loop_find_alignments(const struct loop_module *module);

/* Of a load's or a store's address, given its function's list. */
int loop_access_alignment(const int *known, const struct loop_value *access);

#endif
