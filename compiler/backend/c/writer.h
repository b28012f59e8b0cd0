/* What the parts of the C back end share. */
#ifndef TFCC_BACKEND_C_WRITER_H
#define TFCC_BACKEND_C_WRITER_H

#include "loop/loop.h"
#include "support/map.h"
#include "support/text.h"

/* How the memory behind a pointer is used. */
struct c_pointee {
    enum dtype type; /* of its elements; DTYPE_NONE while none is known */
    bool is_mixed;   /* it has no one type */
    bool is_written;
};

struct c_file {
    struct arena *arena;
    const struct loop_module *code;
    struct text helpers; /* only those that are called, since compilers warn of the others */
    struct map defined_helpers;
    string_list externals;       /* the names of the runtime's functions that are called */
    struct c_pointee **pointees; /* by the id of a function that has been begun, and of its value */
    const struct c_pointee *own; /* those of the function being written */
};

enum c_binding { C_ATOM, C_UNARY, C_PRODUCT, C_SUM, C_LOOSE };

/* A scalar. A pointer's text is an offset in bytes from `base`, or NULL for none. They are added
 * only where memory is reached, since a sum on the way may lie outside the object. */
struct c_expression {
    const char *text;
    enum c_binding binding;
    const char *base;
    bool is_bounded; /* an s32 that is known to lie in [low, high] */
    int64_t low, high;
};

/* A bool is a uint8_t, and a pointer is its offset. */
const char *c_type_name(struct arena *arena, enum dtype type);
const char *c_data_name(struct arena *arena, const struct loop_data *data);

struct c_expression c_atom(const char *text);
struct c_expression c_constant(struct c_file *file, const struct literal *literal, int64_t index);

/* An op that works lane by lane, given one lane of each operand. */
struct c_expression c_operation(struct c_file *file, const struct loop_value *value,
                                const struct c_expression *operands);

struct c_expression c_offset(struct c_file *file, struct c_expression pointer,
                             struct c_expression bytes);
/* As a `void *` if it is written, and otherwise as a `const void *`. */
const char *c_pointer(struct c_file *file, struct c_expression pointer, bool is_written);
/* One lane of `load`, at that address. */
struct c_expression c_load(struct c_file *file, const struct loop_value *load,
                           struct c_expression pointer);
const char *c_store(struct c_file *file, enum dtype type, struct c_expression pointer,
                    struct c_expression value);

/* How each value of a function is used. */
struct c_usage {
    int uses;        /* by what has an effect, directly or not; 0 if the value need not exist */
    bool is_movable; /* it has one use, and may be computed there */
};

const struct c_usage *c_usage_of(struct arena *arena, const struct loop_function *function);
bool c_has_effect(const struct loop_value *value);

/* For each of its values, by id. The file must have those of the functions that it calls. */
struct c_pointee *c_find_pointees(const struct c_file *file, const struct loop_function *function);
/* What a call, or a call of an external function, does with an operand. */
struct c_pointee c_passed_as(const struct c_file *file, const struct loop_value *call, int index);
/* As "const float *". */
const char *c_pointer_type(struct arena *arena, struct c_pointee pointee);

/* Whether c_declare_array uses LARGE_ARRAY for it. */
bool c_is_large_array(const struct loop_data *data);

/* For data that is a literal. `section` may be NULL. */
void c_declare_array(struct text *out, const struct loop_data *data, const char *section);
void c_define_array(struct text *out, const struct loop_data *data, const char *section);

struct c_parameter {
    const char *type, *name, *suffix; /* as "void *const ", "outputs" and "[]" */
};

void c_write_function(struct c_file *file, struct text *out, const struct loop_function *function,
                      const struct c_parameter *parameters);

#endif
