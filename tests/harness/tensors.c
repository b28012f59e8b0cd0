#include "harness/tensors.h"

#include "hlo/evaluate.h"
#include "hlo/parse.h"
#include "hlo/print.h"

#include <complex.h>
#include <float.h>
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

static void set_wild(struct random *random, struct literal *literal, int64_t at)
{
    static const double floats[] = {0,      NAN,    INFINITY, FLT_MAX, 1e-42, 1e10, 0x1p31,
                                    0x1p32, 0x1p63, 0x1p64,   65504,   256,   100,  0.5};
    int bits = 8 * dtype_bytes(literal->type);
    if (random_int(random, 0, 2) == 0) {
        struct literal raw = {.type = dtype_of(TYPES_UNSIGNED, bits / 8), .data = literal->data};
        literal_set_int(&raw, at, (int64_t)random_bits(random));
    } else if (dtype_is(literal->type, TYPES_FLOAT)) {
        double size = floats[random_int(random, 0, COUNT_OF(floats) - 1)];
        literal_set_float(literal, at, random_int(random, 0, 1) ? size : -size);
    } else {
        /* Near a power of two, where an index that is scaled or cut down looks small again. */
        int64_t top = random_int(random, 0, 1) && bits == 64 ? 32 : bits;
        uint64_t power = UINT64_C(1) << (top - random_int(random, top == bits, 3));
        power = random_int(random, 0, 1) ? power : -power;
        literal_set_int(literal, at, (int64_t)(power + (uint64_t)random_int(random, -2, 2)));
    }
}

struct literal *random_values(struct random *random, enum value_kind kind, enum dtype type,
                              struct dims dims)
{
    struct literal *literal = random_literal(random, type, dims);
    if (kind == VALUES_ORDINARY || type == DTYPE_BOOL)
        return literal;
    struct literal parts = {.type = dtype_part(type), .data = literal->data};
    int64_t count = literal->count * (parts.type == type ? 1 : 2);
    int64_t rarity = random_int(random, 0, 2) ? random_int(random, 0, 3) : count / 2;
    for (int64_t i = 0; i < count; i++)
        if (kind == VALUES_WILD && random_int(random, 0, rarity) == 0)
            set_wild(random, &parts, i);
        else if (dtype_is(type, TYPES_INEXACT))
            literal_set_float(&parts, i, (double)random_int(random, -8, 8) / 4);
    return literal;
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
