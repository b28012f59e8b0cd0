#include "lower/products/sparse.h"

#include "lower/emit/thread_split.h"
#include "lower/products/left_packing.h"
#include "lower/products/tile_epilogue.h"
#include "passes/anchor.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

enum {
    ENTRY_BYTES = 2,       /* a distance and a weight */
    FEWEST_WEIGHTS = 1024, /* fewer would save little beside the code */
    LONE_ROW_ENTRIES = 4,  /* in a round of the loop, where no other row shares its cost */
    SHARED_ROW_ENTRIES = 2,
    RESERVED_REGISTERS = 6, /* for the pointers, the loop's end, a weight and a term */
    MOST_ROWS = 8,
    MOST_COPIED_BYTES = 2048, /* of a tile's terms, since RAM is scarce */
};

/* The most entries for each weight at which this is no slower, as measured on MLPerf Tiny's models.
 * A core with an instruction for two terms has much quicker dense tiles. */
static const double break_even_with_dot_unit = 0.23, break_even = 0.4;
static const double most_share_of_flash = 0.8;

struct sparse_product {
    struct tiling tiling;
    struct left_packing left_packing;
    int round_entries;
    struct loop_value *packed_left;
    struct loop_value *entries;
    struct loop_value *first_rounds; /* of each column, and then their total */
    enum dtype round_type;
    int64_t round_count;
};

struct columns {
    const struct literal *weights;
    int zero, round_entries;
};

/* Returns how many entries the column takes, and writes them if it has where. A weight of zero
 * bridges a long gap, and fills the last round. */
static int64_t encode_column(struct columns columns, int64_t column, uint8_t *entries)
{
    const int8_t *weights = columns.weights->data;
    int64_t width = columns.weights->dims.at[columns.weights->dims.count - 1];
    int64_t terms = columns.weights->count / width, count = 0, last = 0, end = terms;
    while (end > 0 && weights[(end - 1) * width + column] == columns.zero)
        end--;
    for (int64_t term = 0; term < end || count % columns.round_entries != 0; term++) {
        int weight = term < end ? weights[term * width + column] : columns.zero;
        if (term < end && weight == columns.zero && term - last < UINT8_MAX)
            continue;
        if (entries) {
            entries[ENTRY_BYTES * count] = (uint8_t)(term < end ? term - last : 0);
            entries[ENTRY_BYTES * count + 1] = (uint8_t)weight;
        }
        last = term;
        count++;
    }
    return count;
}

static bool pays(const struct emitter *e, const struct literal *weights, int64_t entries)
{
    enum weight_format_id format = narrowest_format(weights);
    int64_t dense_bytes =
        weights->count / (format == WEIGHTS_AS_TYPED ? 1 : codes_per_byte(weight_formats[format]));
    double most_density = e->target->dot_unit_count > 0 ? break_even_with_dot_unit : break_even;
    return (double)(entries * ENTRY_BYTES) <= most_share_of_flash * (double)dense_bytes &&
           (e->request->options->small_code ||
            (double)entries <= most_density * (double)weights->count);
}

static void store_weights(struct emitter *e, struct sparse_product *product, struct columns columns,
                          int64_t entry_count)
{
    struct arena *arena = e->weights->arena;
    int64_t width = hlo_dim(product->tiling.anchor, -1), written = 0;
    product->round_count = entry_count / columns.round_entries;
    product->round_type = product->round_count <= UINT16_MAX ? DTYPE_U16 : DTYPE_S32;
    struct literal *entries = literal_new(arena, DTYPE_U8, DIMS(entry_count, ENTRY_BYTES));
    struct literal *first_rounds = literal_new(arena, product->round_type, DIMS(width + 1));
    for (int64_t column = 0; column < width; column++) {
        written += encode_column(columns, column, (uint8_t *)entries->data + written * ENTRY_BYTES);
        literal_set_int(first_rounds, column + 1, written / columns.round_entries);
    }
    product->entries = emitter_data(e, shared_literal(e->weights, entries));
    product->first_rounds = emitter_data(e, shared_literal(e->weights, first_rounds));
}

static struct loop_value *term_of(struct emitter *e, const struct sparse_product *product,
                                  const struct tile *tile, int row, const struct index *term)
{
    const struct tiling *tiling = &product->tiling;
    if (product->packed_left)
        return access_load(e->ix, product->packed_left, product->left_packing.type,
                           index_affine(e->ix, term, 1, row * product->left_packing.row_elements));
    struct position source = tile->positions[row];
    for (int axis = 0; axis < tiling->axis_count; axis++)
        source.at[axis] =
            tap_source(e->ix, tiling->windows[axis], source.at[axis], index_constant(e->ix, 0));
    source.at[tiling->axis_count] = term;
    return emit_at(e, tiling->anchor->operands[0], &source);
}

static const struct index *first_round(struct emitter *e, const struct sparse_product *product,
                                       const struct index *column)
{
    struct loop_value *round =
        access_load(e->ix, product->first_rounds, product->round_type, column);
    return index_variable(e->ix, loop_convert(e->b, round, e->b->index_type), 0,
                          product->round_count);
}

static void sum_column(struct emitter *e, const struct sparse_product *product,
                       const struct tile *tile, struct tile_values *sums)
{
    struct loop_builder *b = e->b;
    struct indexer *ix = e->ix;
    const struct hlo_node *anchor = product->tiling.anchor;
    struct loop_value *totals[MOST_ROWS], *last_term = loop_local(b, loop_index(b, 0));
    for (int row = 0; row < tile->rows; row++)
        totals[row] = loop_local(b, loop_int(b, (struct loop_type){anchor->type, 1}, 0));
    const struct index *begin = first_round(e, product, sums->channels[0]);
    const struct index *end = first_round(e, product, index_affine(ix, sums->channels[0], 1, 1));
    struct index_loop rounds = index_loop_between(ix, begin, end);
    for (int64_t i = 0; i < product->round_entries; i++) {
        const struct index *entry = index_affine(
            ix, rounds.counter, (int64_t)ENTRY_BYTES * product->round_entries, ENTRY_BYTES * i);
        struct loop_value *gap = access_load(ix, product->entries, DTYPE_U8, entry);
        struct loop_value *weight =
            emit_factor(e, anchor, 1,
                        access_load(ix, product->entries, DTYPE_S8, index_affine(ix, entry, 1, 1)));
        struct loop_value *term =
            loop_binary(b, LOOP_ADD, loop_get(b, last_term), loop_convert(b, gap, b->index_type));
        loop_set(b, last_term, term);
        const struct index *at = index_variable(ix, term, 0, anchor_terms(anchor) - 1);
        for (int row = 0; row < tile->rows; row++) {
            struct loop_value *x = emit_factor(e, anchor, 0, term_of(e, product, tile, row, at));
            loop_set(b, totals[row], loop_multiply_add(b, x, weight, loop_get(b, totals[row])));
        }
    }
    index_loop_end(ix, rounds);
    for (int row = 0; row < tile->rows; row++)
        sums->values[row] = loop_get(b, totals[row]);
}

static void emit_tile(struct emitter *e, const struct tile *tile, const void *context)
{
    const struct sparse_product *product = context;
    const struct tiling *tiling = &product->tiling;
    if (product->packed_left)
        emit_left_packing(e, tiling, tile, index_constant(e->ix, 0), product->left_packing,
                          product->packed_left);
    struct index_loop columns = axis_loop_begin(e, tiling->anchor, tiling->axis_count, true);
    struct tile_values sums = {.pieces = 1, .channels = {columns.counter}};
    sum_column(e, product, tile, &sums);
    emit_tile_epilogue(e, tiling, tile, &sums);
    index_loop_end(e->ix, columns);
}

/* A window's terms are copied side by side, with their padding. Returns the most rows of a tile. */
static int arrange_terms(const struct emitter *e, struct sparse_product *product)
{
    struct tiling *tiling = &product->tiling;
    const struct hlo_node *anchor = tiling->anchor;
    int64_t terms = anchor_terms(anchor);
    int64_t rows = clamp64(e->target->integer_registers - RESERVED_REGISTERS, 1, MOST_ROWS);
    if (terms != hlo_dim(anchor->operands[0], -1) || tiling_is_padded(tiling)) {
        tiling_absorb_padding(tiling);
        product->left_packing =
            (struct left_packing){.type = anchor->operands[0]->type, .row_elements = terms};
        int64_t row_bytes = terms * dtype_bytes(anchor->operands[0]->type);
        rows = e->request->is_frugal ? 1 : clamp64(MOST_COPIED_BYTES / row_bytes, 1, rows);
    }
    return (int)min64(rows, tiling->length);
}

static bool is_plain_layer(const struct emitter *e, const struct hlo_node *anchor)
{
    for (int axis = 0; anchor->op == HLO_CONVOLUTION && axis < hlo_rank(anchor); axis++)
        if (hlo_window_axis(anchor, axis).input_dilation > 1)
            return false;
    return e->target->vector_bytes == 0 && is_narrow_product(anchor) &&
           (anchor->op == HLO_DOT ? hlo_rank(anchor) == 2 : anchor->attrs->groups == 1);
}

bool generate_sparse(struct emitter *e, const struct hlo_node *anchor)
{
    const struct literal *weights =
        is_plain_layer(e, anchor) ? emitter_literal(e, anchor->operands[1]) : NULL;
    if (!weights || weights->count < FEWEST_WEIGHTS || must_stay_unpacked(e->weights, weights))
        return false;
    struct sparse_product product = {.tiling = tiling_of(e, anchor, 0)};
    int rows = arrange_terms(e, &product);
    product.round_entries = rows == 1 ? LONE_ROW_ENTRIES : SHARED_ROW_ENTRIES;
    struct columns columns = {weights, (int)-anchor->attrs->weight_offset, product.round_entries};
    int64_t entry_count = 0;
    for (int64_t column = 0; column < hlo_dim(anchor, -1); column++)
        entry_count += encode_column(columns, column, NULL);
    if (entry_count == 0 || !pays(e, weights, entry_count))
        return false;

    store_weights(e, &product, columns, entry_count);
    enum dtype copied = product.left_packing.type;
    if (copied != DTYPE_NONE)
        product.packed_left = emitter_scratch(e, rows * anchor_terms(anchor) * dtype_bytes(copied));
    emit_tiles(e, &product.tiling, rows, &(struct position){0}, false, emit_tile, &product);
    return true;
}
