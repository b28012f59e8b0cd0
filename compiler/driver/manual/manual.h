/* The man page and the shells' completions, made from the tables of commands and options. */
#ifndef TFCC_DRIVER_MANUAL_MANUAL_H
#define TFCC_DRIVER_MANUAL_MANUAL_H

#include "support/arena.h"

const char *manual_man_page(struct arena *arena);
const char *manual_bash_completion(struct arena *arena);
const char *manual_zsh_completion(struct arena *arena);

#endif
