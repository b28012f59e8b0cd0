/* Literals as .npy files. */
#ifndef TFCC_HLO_LITERAL_FILE_H
#define TFCC_HLO_LITERAL_FILE_H

#include "hlo/literal.h"
#include "support/file.h"

/* With the file's own type and sizes. An error names the file. */
struct literal *literal_read_npy(struct arena *arena, const char *path);

/* The same, as `type`. Floats are rounded. It is an error where anything more would be lost: a
 * fraction, an imaginary part, or a value out of range. */
struct literal *literal_read_npy_as(struct arena *arena, const char *path, enum dtype type);

/* Likewise, for what was read from `path` earlier. */
const struct literal *literal_from_file_as(struct arena *arena, const struct literal *read,
                                           const char *path, enum dtype type);

/* The content of its file. NumPy has no bfloat16, so that is written as float32. */
struct bytes literal_npy_bytes(struct arena *arena, const struct literal *literal);

#endif
