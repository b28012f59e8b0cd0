#include "harness/tensors.h"

#include "hlo/evaluate.h"
#include "hlo/parse.h"
#include "hlo/print.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

const struct literal *literal_of(const char *text)
{
    return hlo_parse_literal(test_arena, text);
}

struct dims random_dims(struct random *random, int rank, int64_t least, int64_t most)
{
    struct dims dims = {0};
    for (int i = 0; i < rank; i++)
        dims_push(&dims, random_int(random, least, most));
    return dims;
}

struct literal *random_literal_in(struct random *random, enum dtype type, struct dims dims,
                                  double least, double most)
{
    struct literal *literal = literal_new(test_arena, type, dims);
    struct literal parts = {.type = dtype_part(type), .data = literal->data};
    for (int64_t i = 0; i < literal->count * (parts.type == type ? 1 : 2); i++)
        if (dtype_is(type, TYPES_BITS))
            literal_set_int(&parts, i, random_int(random, (int64_t)least, (int64_t)most));
        else
            literal_set_float(&parts, i, random_float(random, least, most));
    return literal;
}

struct literal *random_literal(struct random *random, enum dtype type, struct dims dims)
{
    double most = dtype_is(type, TYPES_INTEGER) ? 9 : 1;
    double least = dtype_is(type, TYPES_BOOL | TYPES_UNSIGNED) ? 0 : -most;
    return random_literal_in(random, type, dims, least, most);
}

const struct literal **random_arguments(struct random *random, const struct hlo_graph *graph)
{
    const hlo_node_list *parameters = &graph->parameters;
    const struct literal **arguments =
        ARENA_ARRAY(test_arena, const struct literal *, parameters->count);
    for (int i = 0; i < parameters->count; i++)
        arguments[i] = random_literal(random, parameters->at[i]->type, parameters->at[i]->dims);
    return arguments;
}

const struct literal **evaluated(const struct hlo_graph *graph,
                                 const struct literal *const *arguments)
{
    const struct literal **results =
        ARENA_ARRAY(test_arena, const struct literal *, graph->results.count);
    int failure = hlo_evaluate(graph, arguments, results);
    ck_assert_msg(failure == 0, "a check failed with code %d", failure);
    return results;
}

static bool parts_match(double got, double want, double allowed)
{
    if (!isfinite(want))
        return got == want || (isnan(got) && isnan(want));
    return fabs(got - want) <= allowed;
}

static double finite_size(double x)
{
    return isfinite(x) ? fabs(x) : 0;
}

static bool elements_match(const struct literal *got, const struct literal *want, int64_t index,
                           double tolerance)
{
    if (dtype_is(want->type, TYPES_BITS))
        return literal_int(got, index) == literal_int(want, index);
    double complex a = literal_complex(got, index), b = literal_complex(want, index);
    double allowed = tolerance * (1 + fmax(finite_size(creal(b)), finite_size(cimag(b))));
    return parts_match(creal(a), creal(b), allowed) && parts_match(cimag(a), cimag(b), allowed);
}

static const char *position_text(struct dims dims, int64_t index)
{
    struct dims position = dims_strides(dims);
    for (int i = 0; i < dims.count; i++)
        position.at[i] = index / position.at[i] % dims.at[i];
    return dims_text(test_arena, position);
}

void assert_close(const struct literal *got, const struct literal *want, double tolerance,
                  const char *what)
{
    const char *sizes = dims_text(test_arena, want->dims);
    ck_assert_msg(got->type == want->type && dims_equal(got->dims, want->dims),
                  "%.1500s: expected %s%s, found %s%s", what, dtype_name(want->type), sizes,
                  dtype_name(got->type), dims_text(test_arena, got->dims));
    int64_t first = 0, wrong = 0;
    for (int64_t i = 0; i < want->count; i++)
        if (!elements_match(got, want, i, tolerance) && wrong++ == 0)
            first = i;
    ck_assert_msg(
        wrong == 0, "%.1500s: %" PRId64 " elements of %s%s differ; at %s, expected %s, found %s",
        what, wrong, dtype_name(want->type), sizes, position_text(want->dims, first),
        hlo_element_text(test_arena, want, first), hlo_element_text(test_arena, got, first));
}

int count_nested_ops(const struct hlo_graph *graph, enum hlo_op op)
{
    int count = 0;
    for (int i = 0; i < graph->nodes.count; i++) {
        const struct hlo_node *node = graph->nodes.at[i];
        count += node->op == op;
        for (int j = 0; j < node->attrs->graph_count; j++)
            count += count_nested_ops(node->attrs->graphs[j], op);
    }
    return count;
}
