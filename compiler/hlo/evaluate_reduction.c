/* The reference for reductions, and for the ops that work through whole rows. */
#include "hlo/evaluate_ops.h"
#include "hlo/fft.h"
#include "support/roots.h"

#include <assert.h>
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct literal *accumulators_new(struct arena *arena, enum hlo_op combiner, enum dtype type,
                                 int64_t count)
{
    if (dtype_is(type, TYPES_INEXACT))
        type = dtype_is(type, TYPES_FLOAT) ? DTYPE_F64 : DTYPE_C128;
    const struct literal *identity = hlo_identity(arena, combiner, type);
    struct literal *accumulators = literal_new(arena, type, DIMS(count));
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)accumulators->data + i * dtype_bytes(type), identity->data,
               literal_bytes(identity));
    return accumulators;
}

struct tap_walk tap_walk_new(const struct evaluation *op)
{
    struct tap_walk walk = {
        .axes = ARENA_ARRAY(op->scratch, struct window_axis, hlo_rank(op->node)),
        .input_strides = dims_strides(op->operands[0]->dims),
    };
    for (int i = 0; i < hlo_rank(op->node); i++) {
        walk.axes[i] = hlo_window_axis(op->node, i);
        dims_push(&walk.taps, walk.axes[i].taps);
    }
    return walk;
}

int64_t tap_offset(const struct tap_walk *walk, const struct dims *position, const struct dims *tap)
{
    int64_t offset = 0;
    for (int i = 0; i < position->count; i++) {
        const struct window_axis *axis = &walk->axes[i];
        int64_t at = position->at[i] * axis->stride + tap->at[i] * axis->dilation - axis->low;
        if (axis->input_dilation > 1)
            at = at % axis->input_dilation == 0 ? at / axis->input_dilation : -1;
        if (at < 0 || at >= axis->input)
            return -1;
        offset += at * walk->input_strides.at[i];
    }
    return offset;
}

static void reduce(const struct evaluation *op)
{
    const struct hlo_attrs *attrs = op->node->attrs;
    const struct literal *x = op->operands[0];
    struct literal *totals =
        accumulators_new(op->scratch, attrs->combiner, x->type, op->result->count);
    struct dims kept = dims_complement(attrs->axes, x->dims.count);
    struct dims result_strides = dims_strides(op->result->dims);
    struct dims index = dims_filled(x->dims.count, 0), strides = index;
    for (int i = 0; i < kept.count; i++)
        strides.at[kept.at[i]] = result_strides.at[i];
    for (int64_t i = 0; i < x->count; i++, dims_next(&index, &x->dims))
        combine_element(attrs->combiner, totals, strided_offset(&index, &strides), x, i);
    convert_elements(op->result, 0, totals);
}

static void reduce_window(const struct evaluation *op)
{
    enum hlo_op combiner = op->node->attrs->combiner;
    struct literal *totals =
        accumulators_new(op->scratch, combiner, op->node->type, op->result->count);
    struct tap_walk walk = tap_walk_new(op);
    struct dims position = dims_filled(hlo_rank(op->node), 0), tap = position;
    for (int64_t i = 0; i < totals->count; i++, dims_next(&position, &op->node->dims))
        do {
            int64_t at = tap_offset(&walk, &position, &tap);
            if (at >= 0)
                combine_element(combiner, totals, i, op->operands[0], at);
        } while (dims_next(&tap, &walk.taps));
    convert_elements(op->result, 0, totals);
}

static void scan(const struct evaluation *op)
{
    const struct hlo_attrs *attrs = op->node->attrs;
    const struct literal *x = op->operands[0];
    int64_t size = x->dims.at[attrs->axis], stride = dims_strides(x->dims).at[attrs->axis];
    struct literal *totals = accumulators_new(op->scratch, attrs->combiner, x->type, x->count);
    convert_elements(totals, 0, x);
    for (int64_t i = 0; i < x->count; i++)
        if (i / stride % size > 0)
            combine_element(attrs->combiner, totals, i, totals, i - stride);
    convert_elements(op->result, 0, totals);
}

struct sort_item {
    uint64_t key;
    int32_t position;
};

/* An unsigned number that is ordered as the element is. */
static uint64_t sort_key(const struct literal *x, int64_t at)
{
    const uint64_t sign = UINT64_C(1) << 63;
    if (dtype_is(x->type, TYPES_INTEGER))
        return (uint64_t)literal_int(x, at) ^ (x->type == DTYPE_U64 ? 0 : sign);
    double value = literal_float(x, at), magnitude = fabs(value);
    if (isnan(value))
        return UINT64_MAX;
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    return value < 0 ? sign - bits : sign + bits;
}

static int compare_items(const void *left, const void *right)
{
    const struct sort_item *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->position - b->position;
}

static void sort(const struct evaluation *op)
{
    const struct literal *x = op->operands[0];
    int64_t size = hlo_dim(op->node->operands[0], -1), kept = hlo_dim(op->node, -1);
    struct sort_item *items = ARENA_ARRAY(op->scratch, struct sort_item, size);
    for (int64_t row = 0; row < x->count / size; row++) {
        for (int32_t i = 0; i < size; i++) {
            uint64_t key = sort_key(x, row * size + i);
            items[i] = (struct sort_item){op->node->attrs->descending ? ~key : key, i};
        }
        qsort(items, (size_t)size, sizeof *items, compare_items);
        for (int64_t i = 0; i < kept; i++)
            literal_set_int(op->result, row * kept + i, items[op->node->attrs->index + i].position);
    }
}

/* One signal's numbers, which lie `step` apart from `first` on. */
static void read_signal(const struct evaluation *op, int64_t first, int64_t step, int64_t count,
                        double complex *signal)
{
    bool has_two_parts = op->node->operand_count == 2, inverse = op->node->attrs->inverse;
    for (int64_t i = 0; i < count; i++) {
        bool is_own_mirror = inverse && (i == 0 || i == count - 1);
        double real = literal_float(op->operands[0], first + i * step);
        double imaginary =
            has_two_parts && !is_own_mirror ? literal_float(op->operands[1], first + i * step) : 0;
        /* Any other term of a real signal stands for its mirror image too. */
        signal[i] = __builtin_complex(real, imaginary) * (inverse && !is_own_mirror ? 2 : 1);
    }
}

static void fourier_transform(const struct evaluation *op)
{
    const struct hlo_node *node = op->node;
    int axis = (int)node->attrs->axis;
    bool inverse = node->attrs->inverse;
    int64_t length = fft_length(node), given = hlo_dim(node->operands[0], axis);
    int64_t size = hlo_dim(node, axis), terms = inverse ? size : size / 2;
    int64_t step = dims_strides(node->dims).at[axis];
    double complex *roots = ARENA_ARRAY(op->scratch, double complex, length);
    double complex *signal = ARENA_ARRAY(op->scratch, double complex, given);
    for (int64_t i = 0; i < length; i++)
        roots[i] = root_of_unity(inverse ? i : -i, length);
    for (int64_t row = 0; row < op->result->count / size; row++) {
        read_signal(op, row / step * given * step + row % step, step, given, signal);
        for (int64_t k = 0; k < terms; k++) {
            double complex sum = 0;
            for (int64_t i = 0, power = 0; i < given; i++, power = (power + k) % length)
                sum += signal[i] * roots[power];
            int64_t place = (row / step * size + k) * step + row % step;
            literal_set_float(op->result, place, creal(sum));
            if (!inverse)
                literal_set_float(op->result, place + terms * step, cimag(sum));
        }
    }
}

void evaluate_reduction(const struct evaluation *op)
{
    switch (op->node->op) {
    case HLO_REDUCE:
        reduce(op);
        break;
    case HLO_REDUCE_WINDOW:
        reduce_window(op);
        break;
    case HLO_SCAN:
        scan(op);
        break;
    case HLO_SORT:
        sort(op);
        break;
    default:
        assert(op->node->op == HLO_FFT);
        fourier_transform(op);
    }
}
