/* The counts of rounds and the estimate of cycles, on loops whose answers are known. */
#include "backend/llvm/machine.h"
#include "harness/harness.h"
#include "harness/tensors.h"
#include "loop/builder.h"
#include "loop/cycles.h"

static struct target core;

static struct loop_builder begin_on(const char *cpu)
{
    core = machine_named(test_arena, (struct machine_names){.cpu = cpu});
    return loop_begin_function(test_arena, &core, "kernel");
}

static struct loop_value *count_to(struct loop_builder *b, struct loop_value *end)
{
    return loop_for(b, loop_index(b, 0), end, 1);
}

static double runs_of(const struct loop_builder *b, const struct loop_value *loop,
                      table_list tables)
{
    return loop_count_runs(test_arena, b->function, tables).at[0]->bodies[loop->id];
}

TEST(the_rounds_at_the_edges_are_counted_exactly)
{
    struct loop_builder b = begin_on("cortex-m4");
    struct loop_value *row = count_to(&b, loop_index(&b, 1000));
    struct loop_value *is_edge = loop_binary(&b, LOOP_OR, loop_with_int(&b, LOOP_EQ, row, 0),
                                             loop_with_int(&b, LOOP_EQ, row, 999));
    struct loop_value *tap =
        count_to(&b, loop_select(&b, is_edge, loop_index(&b, 2), loop_index(&b, 3)));
    loop_end(&b);
    loop_end(&b);
    ck_assert_double_eq(runs_of(&b, tap, (table_list){0}), 2998);
}

TEST(a_bound_in_a_constant_table_is_read)
{
    static const uint16_t lengths[] = {7, 0, 300};
    struct loop_builder b = begin_on("cortex-m4");
    struct loop_value *table = loop_argument(&b, LOOP_POINTER);
    struct loop_value *column = count_to(&b, loop_index(&b, COUNT_OF(lengths)));
    struct loop_value *entry = loop_cursor(&b, loop_before(&b, column), table, sizeof *lengths);
    struct loop_value *length = loop_load(&b, (struct loop_type){DTYPE_U16, 1}, entry, 0);
    struct loop_value *term = count_to(&b, loop_convert(&b, length, DTYPE_S32));
    loop_end(&b);
    loop_end(&b);
    table_list tables = {0};
    VEC_PUSH(test_arena, &tables, ((struct bytes){(const char *)lengths, sizeof lengths}));
    ck_assert_double_eq(runs_of(&b, term, tables), 307);
}

/* Divides each of 1,000 floats by a quotient that is the same for all. */
static double division_cycles(const char *cpu)
{
    const struct loop_type f32 = {DTYPE_F32, 1};
    struct loop_builder b = begin_on(cpu);
    struct loop_value *memory = loop_argument(&b, LOOP_POINTER);
    struct loop_value *scale = loop_load(&b, f32, memory, 0);
    struct loop_value *counter = count_to(&b, loop_index(&b, 1000));
    struct loop_value *at = loop_cursor(&b, loop_before(&b, counter), memory, sizeof(float));
    struct loop_value *divisor = loop_with_float(&b, LOOP_DIV, scale, 3);
    loop_store(&b, loop_binary(&b, LOOP_DIV, loop_load(&b, f32, at, 0), divisor), at, 0);
    loop_end(&b);
    struct core_timings timings;
    ck_assert(find_core_timings(&core, &timings));
    table_list tables = {0};
    VEC_PUSH(test_arena, &tables, (struct bytes){0});
    return loop_cycles(test_arena, b.function, tables, &core, &timings);
}

TEST(work_that_leaves_a_loop_is_counted_once)
{
    /* By the manual, a round is 2 for the load, 14 to divide, 1 to store and 3 for the loop. */
    ck_assert_double_eq_tol(division_cycles("cortex-m4"), 20000, 1000);
    ck_assert_double_gt(division_cycles("cortex-m3"), 100000);
}
