/* The command line. */
#ifndef TFCC_DRIVER_OPTIONS_H
#define TFCC_DRIVER_OPTIONS_H

#include "frontend/frontend.h"
#include "target/names.h"
#include "target/target.h"

struct options {
    bool help, version, print_cflags, print_libs;
    bool lists_targets; /* the first word is "targets" */
    bool profiles;      /* the first word is "profile" */
    bool compiles;      /* none of those was given, and so all below has been checked */

    struct import_options import;
    const char *object_path, *header_path;
    const char *name; /* a C identifier */
    struct machine_names machine;
    const char *weights_section; /* or NULL */
    bool quiet;
    bool io_in_arena;
    bool small_code, uses_blis, emits_c;
    int64_t ram_limit;       /* 0 without --ram-limit */
    int threads;             /* 0 without --threads */
    const char *dump_folder; /* or NULL */
};

extern const char options_help[];

/* Raises an error for wrong usage. */
struct options options_parse(struct arena *arena, int argc, char **argv);

/* Likewise, for what depends on the target. */
void options_check_target(struct arena *arena, const struct options *options,
                          const struct target *target);

#endif
