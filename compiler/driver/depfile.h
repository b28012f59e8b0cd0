/* --depfile: what an output was made from, in the syntax that Make, Ninja and CMake share. */
#ifndef TFCC_DRIVER_DEPFILE_H
#define TFCC_DRIVER_DEPFILE_H

#include "support/file.h"

/* If `output` is absolute, so are the inputs. Raises an error for a name that has no spelling. */
struct bytes depfile_text(struct arena *arena, const char *output, const struct file_log *inputs);

#endif
