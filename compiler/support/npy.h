/* NumPy's .npy files. hlo/literal_file.h gives them as literals. */
#ifndef TFCC_SUPPORT_NPY_H
#define TFCC_SUPPORT_NPY_H

#include "support/file.h"

#include <stdint.h>

enum { NPY_MAX_RANK = 64 };

/* NumPy's letters. It knows no bfloat16, and saves that as two bytes of void. */
enum npy_kind {
    NPY_BOOL = 'b',
    NPY_SIGNED = 'i',
    NPY_UNSIGNED = 'u',
    NPY_FLOAT = 'f',
    NPY_COMPLEX = 'c',
    NPY_BFLOAT = 'V',
};

struct npy_array {
    enum npy_kind kind;
    int item_bytes;
    int rank;
    int64_t dims[NPY_MAX_RANK], count;
    void *data; /* aligned, row-major and in the host's byte order; a bool is 0 or 1 */
};

/* Long doubles are rounded to doubles. An error names the file. */
struct npy_array npy_read(struct arena *arena, const char *path);

/* The content of its file. */
struct bytes npy_encode(struct arena *arena, const struct npy_array *array);

#endif
