/* The constants that a program's entry points and `init` refer to. */
#ifndef TFCC_LOWER_PROGRAM_CONSTANTS_H
#define TFCC_LOWER_PROGRAM_CONSTANTS_H

#include "loop/builder.h"
#include "lower/emit/request.h"

/* The address of the literal, which joins the code's data at its first use. It is named
 * after its own node if the cache knows that, and otherwise after `reader`, which may be NULL. */
struct loop_value *constant_pointer(struct kernel_cache *cache, struct loop_builder *b,
                                    const struct literal *literal, int64_t most_align,
                                    const char *reader);

#endif
