/* The steps of a random graph that loop, branch and check. */
#include "harness/random_maker.h"
#include "hlo/control.h"

enum { MOST_DEPTH = 3, MOST_PASSED = 3, MOST_ROUNDS = 4 };

static struct maker inside(const struct maker *maker, struct hlo_graph *graph)
{
    struct maker inner = *maker;
    inner.graph = graph;
    inner.depth++;
    inner.values = (hlo_node_list){0};
    for (int i = 0; i < maker->values.count; i++)
        VEC_PUSH(test_arena, &inner.values, maker->values.at[i]);
    return inner;
}

static bool may_nest(struct maker *maker)
{
    return maker->depth < MOST_DEPTH && once_in(maker, 1 + maker->depth);
}

/* Returns the first, and leaves the others for later steps. */
static struct hlo_node *offer(struct maker *maker, struct hlo_node *const *values, int count)
{
    for (int i = count - 1; i > 0; i--)
        VEC_PUSH(test_arena, &maker->values, values[i]);
    return values[0];
}

static int choose_passed(struct maker *maker, struct hlo_node *x, struct hlo_node **values)
{
    int count = (int)between(maker, 1, MOST_PASSED);
    values[0] = x;
    for (int i = 1; i < count; i++)
        values[i] = once_in(maker, 2) ? any_value(maker) : any_operand(maker, x->type, x->dims);
    return count;
}

static struct hlo_node *any_condition(struct maker *maker)
{
    enum hlo_op op = (enum hlo_op)between(maker, HLO_EQ, HLO_LE);
    struct hlo_node *left = any_indices(maker, DTYPE_S32, NO_DIMS, MOST_ROUNDS);
    struct hlo_node *right = any_indices(maker, DTYPE_S32, NO_DIMS, MOST_ROUNDS);
    return hlo_binary(maker->graph, op, left, right);
}

static void fill_body(struct maker *body, const struct hlo_loop *loop, struct hlo_node *counter,
                      struct hlo_node **next, int count)
{
    VEC_PUSH(test_arena, &body->values, counter);
    struct hlo_node *first = offer(body, loop->values, count);
    VEC_PUSH(test_arena, &body->values, first);
    add_steps(body, between(body, 0, 3));
    for (int i = 0; i < count; i++)
        next[i] = successor(body, loop->values[i]);
}

static struct hlo_node *counted_loop(struct maker *maker, struct hlo_node **values, int count)
{
    struct hlo_node *trips = any_indices(maker, DTYPE_S32, NO_DIMS, MOST_ROUNDS);
    struct hlo_loop loop = hlo_for_begin(
        maker->graph, hlo_with(maker->graph, HLO_MIN, trips, MOST_ROUNDS), values, count);
    struct maker body = inside(maker, loop.body);
    fill_body(&body, &loop, loop.counter, values, count);
    return offer(maker, hlo_for_end(&loop, values), count);
}

/* Its counter has any start and stride, and may wrap around. It may also stop early. */
static struct hlo_node *strided_loop(struct maker *maker, struct hlo_node **values, int count)
{
    static const int64_t starts[] = {0, 0, 1, 5, -2, INT32_MAX - 2, INT32_MIN + 2};
    static const int64_t strides[] = {1, 1, -1, 2, -3};
    int64_t start = ONE_OF(maker, starts), stride = ONE_OF(maker, strides);
    int64_t end = start + stride * between(maker, 1, MOST_ROUNDS);
    values[count] = hlo_integer(maker->graph, DTYPE_S32, start);
    struct hlo_node *begins =
        once_in(maker, 4) ? any_condition(maker) : hlo_scalar(maker->graph, DTYPE_BOOL, 1);
    struct hlo_loop loop = hlo_while_begin(maker->graph, begins, values, count + 1);
    struct maker body = inside(maker, loop.body);
    fill_body(&body, &loop, loop.values[count], values, count);

    struct hlo_node *next = hlo_with(loop.body, HLO_ADD, loop.values[count], (double)stride);
    struct hlo_node *limit = hlo_integer(loop.body, DTYPE_S32, end);
    struct hlo_node *goes_on = hlo_binary(loop.body, once_in(maker, 3) ? HLO_NE : HLO_LT,
                                          stride > 0 ? next : limit, stride > 0 ? limit : next);
    if (once_in(maker, 3))
        goes_on = hlo_binary(loop.body, HLO_AND, goes_on, any_condition(&body));
    values[count] = next;
    return offer(maker, hlo_while_end(&loop, goes_on, values), count + once_in(maker, 2));
}

struct hlo_node *step_loop(struct maker *maker, struct hlo_node *x)
{
    if (!may_nest(maker))
        return NULL;
    struct hlo_node *values[MOST_PASSED + 1];
    int count = choose_passed(maker, x, values);
    return (once_in(maker, 2) ? counted_loop : strided_loop)(maker, values, count);
}

/* A recurrent cell over one of the first two axes of x, which collects its states. */
struct hlo_node *step_recurrence(struct maker *maker, struct hlo_node *x)
{
    if (hlo_rank(x) != 3 || x->type == DTYPE_BOOL || !may_nest(maker))
        return NULL;
    int axis = once_in(maker, 3);
    int64_t rounds = x->dims.at[axis], rows = x->dims.at[!axis], depth = x->dims.at[2];
    int64_t units = any_size(maker);
    bool widens = (x->type == DTYPE_S8 || x->type == DTYPE_F16) && once_in(maker, 2);
    enum dtype type = widens ? DTYPE_F32 : x->type;
    struct hlo_node *values[2] = {hlo_filled(maker->graph, type, DIMS(rounds, rows, units), 0),
                                  any_operand(maker, type, DIMS(rows, units))};
    struct hlo_node *trips = hlo_integer(maker->graph, DTYPE_S32, rounds + between(maker, -1, 1));
    struct hlo_loop loop = hlo_for_begin(maker->graph, trips, values, 2);

    struct hlo_graph *body = loop.body;
    struct hlo_node *starts[3] = {0};
    starts[axis] = once_in(maker, 3) ? hlo_from(body, HLO_SUB, (double)rounds - 1, loop.counter)
                                     : loop.counter;
    struct hlo_node *h = hlo_reshape(
        body, hlo_dynamic_slice(body, x, starts, dims_with(x->dims, axis, 1)), DIMS(rows, depth));
    if (!widens && once_in(maker, 2))
        h = hlo_concatenate(body, NODES(h, loop.values[1]), 1);
    h = hlo_dot_as(body, type, h,
                   fresh(maker, x->type, DIMS(hlo_dim(h, 1), units), !once_in(maker, 4)));
    values[1] = hlo_binary(body, any_combiner(maker, h), h, loop.values[1]);
    values[0] =
        hlo_dynamic_update(body, loop.values[0], hlo_reshape(body, values[1], DIMS(1, rows, units)),
                           (struct hlo_node *[]){loop.counter, NULL, NULL});
    return offer(maker, hlo_for_end(&loop, values), 2);
}

struct hlo_node *step_branch(struct maker *maker, struct hlo_node *x)
{
    if (!may_nest(maker))
        return NULL;
    struct hlo_node *values[MOST_PASSED];
    struct hlo_graph *branches[3];
    int count = choose_passed(maker, x, values), branch_count = 2 + once_in(maker, 4);
    for (int i = 0; i < branch_count; i++) {
        struct maker branch = inside(maker, branches[i] = hlo_subgraph_new(maker->graph));
        add_steps(&branch, between(maker, 0, 2));
        for (int j = 0; j < count; j++)
            hlo_add_result(branch.graph,
                           once_in(maker, 4) ? values[j] : successor(&branch, values[j]));
    }
    struct hlo_node *selector = once_in(maker, 2)
                                    ? any_condition(maker)
                                    : any_indices(maker, DTYPE_S32, NO_DIMS, branch_count);
    return offer(maker, hlo_conditional(maker->graph, selector, branches, branch_count), count);
}

/* Most hold, since a run that stops has no results to compare. All have one code, since they may
 * run in any order. */
struct hlo_node *step_check(struct maker *maker, struct hlo_node *x)
{
    struct hlo_graph *graph = maker->graph;
    if (!once_in(maker, 3))
        return NULL;
    struct hlo_node *number = once_in(maker, 2) ? hlo_convert(graph, x, DTYPE_S32)
                                                : any_indices(maker, DTYPE_S32, NO_DIMS, 1);
    enum hlo_op op = (enum hlo_op)between(maker, HLO_NE, HLO_LE);
    hlo_check(graph, hlo_with(graph, op, number, (double)between(maker, 2, 12)),
              HLO_FAILURE_ASSERTION);
    return NULL;
}
