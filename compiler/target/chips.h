/* The names of chips, which `--cpu` takes in place of their cores'. */
#ifndef TFCC_TARGET_CHIPS_H
#define TFCC_TARGET_CHIPS_H

#include "support/text.h"

struct chip {
    /* With a space between them. A part number may go on after one, as stm32f407vg does. */
    const char *names;
    const char *cpu;                        /* NULL where LLVM has no back end for the core */
    const char *fpu, *float_abi, *features; /* where they are not the core's usual; else NULL */
};

/* Capitals and hyphens do not matter. NULL if `name` is, or if it is no chip's. */
const struct chip *find_chip(const char *name);

string_list chip_names(struct arena *arena);

/* A line for each kind of chip, with the options that it stands for. */
void list_chips(struct text *out);

#endif
