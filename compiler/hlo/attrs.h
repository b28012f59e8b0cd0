/* The fields of struct hlo_attrs as a table, for the code that treats them all alike. */
#ifndef TFCC_HLO_ATTRS_H
#define TFCC_HLO_ATTRS_H

#include "hlo/graph.h"

enum hlo_field_kind {
    HLO_FIELD_LIST,    /* struct dims */
    HLO_FIELD_INTEGER, /* int64_t */
    HLO_FIELD_FLAG,    /* bool */
    HLO_FIELD_OP,      /* enum hlo_op */
    HLO_FIELD_LITERAL,
    HLO_FIELD_GRAPHS,
};

struct hlo_field {
    const char *name;
    enum hlo_field_kind kind;
    size_t offset;
};

/* Ends with a NULL name. */
extern const struct hlo_field hlo_fields[];

/* The field's value in `attrs`, as the type that its kind names. */
#define HLO_FIELD(type, attrs, field) (*(type *)((const char *)(attrs) + (field)->offset))

/* Literals are equal if their bits are, and graphs only if they are the same graph. */
bool hlo_field_equal(const struct hlo_field *field, const struct hlo_attrs *a,
                     const struct hlo_attrs *b);
bool hlo_attrs_equal(const struct hlo_attrs *a, const struct hlo_attrs *b);

/* Depends on no address, and reads only a sample of a large literal. */
uint64_t hlo_attrs_hash(const struct hlo_attrs *attrs);

/* What the text form leaves unsaid, for an op whose first operand has that rank: no padding, steps
 * of one, and one group. */
struct hlo_attrs hlo_default_attrs(enum hlo_op op, int rank);

#endif
