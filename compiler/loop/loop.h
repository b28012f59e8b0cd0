/* The loop IR: functions of structured loops and branches over scalar and vector values.
 *
 * A value is visible after it in its block, and in the blocks nested there; what must outlive a
 * block goes in a local. Integers wrap. A vector has any number of lanes, and its loads and stores
 * touch those alone. No element is complex or a 16-bit float. */
#ifndef TFCC_LOOP_LOOP_H
#define TFCC_LOOP_LOOP_H

#include "hlo/literal.h"
#include "support/vec.h"
#include "target/assembly_tiles.h"
#include "target/dot_units.h"
#include "target/lookup_units.h"

enum { MAX_LANES = 64 };

struct loop_type {
    enum dtype element; /* DTYPE_NONE in a pointer and in a statement */
    int lanes;          /* 1 in a scalar and a pointer, 0 in a statement */
};

#define LOOP_POINTER ((struct loop_type){DTYPE_NONE, 1})

enum loop_op {
#define OP(id, name) LOOP_##id,
#include "loop/ops.def"
#undef OP
};

typedef VEC(struct loop_value *) loop_value_list;

struct loop_value {
    enum loop_op op;
    struct loop_type type;
    int id; /* within its function */
    int operand_count;
    struct loop_value **operands;
    int64_t number;
    union {
        const struct literal *literal;
        const int *order;
        const struct dot_unit *unit;
        const struct lookup_unit *lookup_unit;
        const struct assembly_tile *tile;
        const char *name;
        const struct loop_data *data;
        const struct loop_function *callee;
    };
    loop_value_list body, otherwise;
};

struct loop_function {
    const char *name;
    const char *comment; /* which of the model's nodes it computes; may be NULL */
    /* An exported function returns an s32, 0 at its end. Any other is a kernel: it returns nothing,
     * and what it writes through one pointer it does not reach through another. */
    bool is_exported;
    bool is_hidden;  /* it has the form of an exported function, but only its module calls it */
    bool was_kernel; /* hidden, and its arguments are aligned as its callers show */
    bool rereads_constants;    /* it checks memory, so no compiler may take a constant on trust */
    bool pointers_may_overlap; /* in a kernel that is spared that rule */
    bool has_closing_call;     /* in a kernel for threads; see lower/emit/request.h */
    const struct target
        *target; /* with all that it may use, as in cpu_check.h; or NULL for the module's */
    loop_value_list arguments, locals, body;
    int value_count;
    int id; /* within its module */
};

/* One member of a record, which is laid out as C would a struct. */
struct loop_field {
    enum { FIELD_S32, FIELD_U64, FIELD_F32, FIELD_SIZE, FIELD_DATA, FIELD_FUNCTION } kind;
    int64_t number;
    float real;
    const struct loop_data *data; /* NULL gives a null pointer */
    const struct loop_function *function;
};

/* Read-only data: a literal, or else a record. */
struct loop_data {
    const char *symbol; /* NULL unless it is exported */
    const struct literal *literal;
    const char *source; /* the model's node that a literal is for, in any characters; may be NULL */
    /* A record's struct in tfcc_rt.h, or, for an array of pointers, the type of each. */
    const char *c_type;
    const struct loop_field *fields;
    int field_count;
    int align;
    int id; /* within its module */
};

struct loop_module {
    struct arena *arena;
    enum dtype index_type;       /* the signed integer as wide as a pointer */
    bool small_code;             /* -Os */
    const char *weights_section; /* or NULL */
    const char *alias_suffix; /* or NULL. Each exported symbol has a second name that ends in it */
    VEC(struct loop_function *) functions;
    VEC(struct loop_data *) data; /* each after what it points to */
};

struct loop_module *loop_module_new(struct arena *arena, int pointer_bytes);
void loop_add_function(struct loop_module *module, struct loop_function *function);
const struct loop_function *loop_find_function(const struct loop_module *module, const char *name);

const struct loop_data *loop_add_literal(struct loop_module *module, const struct literal *literal,
                                         int align);
const struct loop_data *loop_add_named(struct loop_module *module, const struct literal *literal,
                                       int align, const char *source);
const struct loop_data *loop_add_string(struct loop_module *module, const char *string);
/* `fields` is copied. */
const struct loop_data *loop_add_record(struct loop_module *module, const char *symbol,
                                        const char *c_type, const struct loop_field *fields,
                                        int count);

/* For each data, by id: whether it is a literal that code reads, and no part of a record. */
bool *loop_find_weights(const struct loop_module *module);
int64_t loop_weight_bytes(const struct loop_module *module);

#endif
