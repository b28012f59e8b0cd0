/* Building a function of the loop IR. Where a scalar meets a vector, it goes in every lane. */
#ifndef TFCC_LOOP_BUILDER_H
#define TFCC_LOOP_BUILDER_H

#include "loop/loop.h"
#include "target/target.h"

struct loop_builder {
    struct arena *arena;
    const struct target *target;
    enum dtype index_type;
    struct loop_function *function;
    VEC(loop_value_list *) open_blocks; /* the last receives new values */
};

/* The function joins a module by loop_add_function. */
struct loop_builder loop_begin_function(struct arena *arena, const struct target *target,
                                        const char *name);

struct loop_value *loop_argument(struct loop_builder *b, struct loop_type type);

struct loop_value *loop_float(struct loop_builder *b, struct loop_type type, double value);
struct loop_value *loop_int(struct loop_builder *b, struct loop_type type, int64_t value);
struct loop_value *loop_index(struct loop_builder *b, int64_t value);
/* The literal has one element, or one for each lane. */
struct loop_value *loop_constant(struct loop_builder *b, const struct literal *literal, int lanes);

struct loop_value *loop_local(struct loop_builder *b, struct loop_value *initial);
struct loop_value *loop_get(struct loop_builder *b, struct loop_value *local);
void loop_set(struct loop_builder *b, struct loop_value *local, struct loop_value *value);

struct loop_value *loop_address(struct loop_builder *b, const struct loop_data *data);
struct loop_value *loop_function_address(struct loop_builder *b,
                                         const struct loop_function *function);
struct loop_value *loop_stack(struct loop_builder *b, int64_t bytes);
struct loop_value *loop_offset(struct loop_builder *b, struct loop_value *pointer,
                               struct loop_value *bytes);
struct loop_value *loop_load(struct loop_builder *b, struct loop_type type,
                             struct loop_value *pointer, int64_t bytes);
void loop_store(struct loop_builder *b, struct loop_value *value, struct loop_value *pointer,
                int64_t bytes);
void loop_prefetch(struct loop_builder *b, struct loop_value *pointer, int64_t bytes);
void loop_copy(struct loop_builder *b, struct loop_value *to, struct loop_value *from,
               int64_t bytes);

struct loop_value *loop_unary(struct loop_builder *b, enum loop_op op, struct loop_value *x);
struct loop_value *loop_binary(struct loop_builder *b, enum loop_op op, struct loop_value *x,
                               struct loop_value *y);
/* x op number, with the number in x's type. */
struct loop_value *loop_with_float(struct loop_builder *b, enum loop_op op, struct loop_value *x,
                                   double number);
struct loop_value *loop_with_int(struct loop_builder *b, enum loop_op op, struct loop_value *x,
                                 int64_t number);
bool loop_can_fuse(const struct loop_builder *b, enum dtype type);
/* x * y + z, fused where the target can. */
struct loop_value *loop_multiply_add(struct loop_builder *b, struct loop_value *x,
                                     struct loop_value *y, struct loop_value *z);
struct loop_value *loop_dot(struct loop_builder *b, const struct dot_unit *unit,
                            struct loop_value *sums, struct loop_value *x, struct loop_value *y,
                            int64_t y_offset);
void loop_tile(struct loop_builder *b, const struct assembly_tile *tile,
               struct loop_value *const *operands, int count);
struct loop_value *loop_select(struct loop_builder *b, struct loop_value *condition,
                               struct loop_value *if_true, struct loop_value *if_false);
struct loop_value *loop_convert(struct loop_builder *b, struct loop_value *x, enum dtype type);
struct loop_value *loop_lookup(struct loop_builder *b, const struct lookup_unit *unit,
                               enum dtype type, struct loop_value *table,
                               struct loop_value *indices);
struct loop_value *loop_to_integer(struct loop_builder *b, struct loop_value *x, bool rounds);
struct loop_value *loop_from_half(struct loop_builder *b, struct loop_value *bits);
struct loop_value *loop_to_bf16(struct loop_builder *b, struct loop_value *x);
struct loop_value *loop_in_order(struct loop_builder *b, struct loop_value *x);
struct loop_value *loop_bitcast(struct loop_builder *b, struct loop_value *x, enum dtype type);
/* The same where the elements differ in size, so that `type` has more or fewer lanes. */
struct loop_value *loop_regroup(struct loop_builder *b, struct loop_value *x,
                                struct loop_type type);
/* Calls the function for each lane. `y` is NULL where it takes one argument. */
struct loop_value *loop_library(struct loop_builder *b, const char *name, struct loop_value *x,
                                struct loop_value *y);

struct loop_value *loop_splat(struct loop_builder *b, struct loop_value *x, int lanes);
struct loop_value *loop_extract(struct loop_builder *b, struct loop_value *x, int lane);
struct loop_value *loop_from_lanes(struct loop_builder *b, struct loop_value *const *scalars,
                                   int lanes);
/* Lane i is lane order[i] of x followed by y, whose lanes may be more or fewer than x's. */
struct loop_value *loop_shuffle(struct loop_builder *b, struct loop_value *x, struct loop_value *y,
                                const int *order, int lanes);
struct loop_value *loop_lane_range(struct loop_builder *b, struct loop_value *x, int first,
                                   int lanes);

/* Each of these opens a block, which loop_end closes. loop_for returns the counter. */
struct loop_value *loop_for(struct loop_builder *b, struct loop_value *begin,
                            struct loop_value *end, int64_t step);
void loop_repeat(struct loop_builder *b);
void loop_if(struct loop_builder *b, struct loop_value *condition);
void loop_else(struct loop_builder *b);
void loop_end(struct loop_builder *b);

/* Between these two, new values go just before an open for loop. The second makes a cursor of it.
 */
struct loop_detour {
    struct loop_value *loop;
    int depth;
};

struct loop_detour loop_before(struct loop_builder *b, struct loop_value *counter);
struct loop_value *loop_cursor(struct loop_builder *b, struct loop_detour detour,
                               struct loop_value *start, int64_t bytes);

void loop_break_unless(struct loop_builder *b, struct loop_value *condition);
struct loop_value *loop_call(struct loop_builder *b, const struct loop_function *callee,
                             struct loop_value *const *arguments);
void loop_external(struct loop_builder *b, const char *name, struct loop_value *const *arguments,
                   int count);
struct loop_value *loop_external_value(struct loop_builder *b, const char *name,
                                       struct loop_type type, struct loop_value *const *arguments,
                                       int count);
struct loop_value *loop_ask_cpu(struct loop_builder *b, int query);
void loop_return(struct loop_builder *b, struct loop_value *status);

#endif
