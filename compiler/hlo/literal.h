/* Literals: dense, row-major tensors known at compile time, in the host's byte order. */
#ifndef TFCC_HLO_LITERAL_H
#define TFCC_HLO_LITERAL_H

#include "hlo/dims.h"
#include "hlo/dtype.h"

struct literal {
    enum dtype type;
    struct dims dims;
    int64_t count;
    void *data; /* aligned for the type; complex numbers are pairs, the real part first */
};

/* Filled with zeros. */
struct literal *literal_new(struct arena *arena, enum dtype type, struct dims dims);

size_t literal_bytes(const struct literal *literal);

/* Element access for every type, converting as HLO_CONVERT does. A u64 keeps its bits as an
 * int64_t. Of a complex element, these read the real part and write a real number. */
double literal_float(const struct literal *literal, int64_t index);
int64_t literal_int(const struct literal *literal, int64_t index);
void literal_set_float(struct literal *literal, int64_t index, double value);
void literal_set_int(struct literal *literal, int64_t index, int64_t value);

double _Complex literal_complex(const struct literal *literal, int64_t index);
void literal_set_complex(struct literal *literal, int64_t index, double _Complex value);

/* Whether the types, sizes and bits are the same. */
bool literal_equal(const struct literal *a, const struct literal *b);

/* Whether there is an element, and all have the same bits. */
bool literal_is_uniform(const struct literal *literal);

#endif
