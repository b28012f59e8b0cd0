/* The C back end: loop IR in, portable C99 out. */
#ifndef TFCC_BACKEND_C_SOURCE_H
#define TFCC_BACKEND_C_SOURCE_H

#include "backend/interface/interface.h"
#include "support/file.h"

struct c_source {
    struct bytes code;
    struct bytes weights; /* a file that the code includes; its data is NULL if there is none */
};

/* The code was lowered for target_portable. The source includes the other files by those names.
 * The weights stay in it if they are small, or if `weights_name` is NULL. */
struct c_source c_source_of(const struct loop_module *code, const struct interface *interface,
                            const char *header_name, const char *weights_name);

#endif
