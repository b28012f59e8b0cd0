/* A way to compile, as words with spaces between. Any may be left out.
 *
 *     cpu=NAME      a row of settings.c. A CPU that the host cannot run is imitated on it
 *     cross=NAME    also makes an object for that machine, and does not run it
 *     c=LEVEL       through C, with that -O, and with traps for undefined behaviour at -O0
 *     threads=N     budget=BYTES     small_code     io_in_arena
 *     slice=WORK    separate_scratch
 *     cache=BYTES   of the second level, so that small tensors are cut into blocks and bands
 *     inputs=SEED
 *     PASS          a pass's name turns it off */
#ifndef TFCC_TESTS_RANDOM_SETTINGS_H
#define TFCC_TESTS_RANDOM_SETTINGS_H

#include "lower/compiled.h"

/* Call it first. It looks the CPUs and the passes up, once for all trials. */
void settings_prepare(void);

const char *settings_draw(struct random *random);

/* 0 if it is left out. */
int64_t settings_number(const char *settings, const char *name);

struct recipe settings_recipe(const char *settings);

/* NULL if it is left out. */
const struct target *settings_cross_target(const char *settings);

/* The passes that may be turned off. */
string_list settings_optional_passes(void);

#endif
