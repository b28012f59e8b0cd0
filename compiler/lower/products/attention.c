/* A head's keys and values are packed once. Each block of its queries is then multiplied by all
 * the keys, taken through the softmax, and multiplied by the values. So memory grows with the
 * number of keys alone, and each row has the arithmetic that it would have in separate kernels. */
#include "lower/products/attention.h"

#include "lower/alignment.h"
#include "lower/emit/extent.h"
#include "lower/emit/nest.h"
#include "lower/emit/thread_split.h"
#include "lower/products/attention_rows.h"
#include "passes/anchor.h"
#include "passes/match.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

/* Of BLOCK_ROW_UNIT, where the keys and values come from beyond the L2 cache for each block. */
enum { FEWEST_FAR_UNITS = 2, MOST_FAR_UNITS = 4 };

struct attention_loops {
    const struct attention *attention;
    struct block_product scores, mix;
    int64_t block_rows;
    struct row_block queries, sums;
    struct attention_rows rows;

    struct query_block block;
    const struct index *row;
    struct position position;
};

static int64_t choose_block_rows(const struct emitter *e, const struct attention_loops *at,
                                 int64_t row_bytes)
{
    int64_t packed = block_product_packed_bytes(&at->scores) + block_product_packed_bytes(&at->mix);
    int64_t near = e->target->l2_bytes / 2;
    if (packed <= near || e->request->is_frugal)
        return BLOCK_ROW_UNIT;
    return BLOCK_ROW_UNIT *
           clamp64(near / (BLOCK_ROW_UNIT * row_bytes), FEWEST_FAR_UNITS, MOST_FAR_UNITS);
}

static struct row_block new_block(struct emitter *e, int64_t rows, int64_t width, enum dtype type)
{
    int64_t row_bytes = round_up(width * dtype_bytes(type), CACHE_LINE_BYTES);
    return (struct row_block){emitter_scratch(e, rows * row_bytes), row_bytes};
}

static void plan_loops(struct emitter *e, struct attention_loops *at)
{
    struct indexer *ix = e->ix;
    const struct hlo_node *scores = at->attention->scores, *mix = at->attention->mix;
    int last = hlo_rank(mix) - 1;
    const struct index *keys = masked_extent(e, mix->operands[0], last);
    const struct hlo_node *values = keys ? mix->operands[1]->operands[0] : mix->operands[1];
    keys = keys ? keys : index_constant(ix, anchor_terms(mix));
    bool has_limited_rows = is_limited(e, mix, last - 1);
    at->scores =
        block_product_new(e, scores, scores->operands[1], index_constant(ix, anchor_terms(scores)),
                          keys, has_limited_rows);
    at->mix = block_product_new(e, mix, values, keys, index_constant(ix, hlo_dim(mix, -1)),
                                has_limited_rows);

    int64_t row_bytes = score_row_bytes(e, block_product_result_width(&at->scores));
    int64_t rows = at->block_rows = min64(choose_block_rows(e, at, row_bytes), hlo_dim(mix, -2));
    at->queries = new_block(e, rows, block_product_left_width(&at->scores), at->scores.left_type);
    at->sums = new_block(e, rows, block_product_result_width(&at->mix), mix->type);
    at->rows = attention_rows_new(e, at->attention, &at->mix, rows, row_bytes);
}

/* Heads that share their keys and values have the same number. */
static const struct index *head_number(struct indexer *ix, const struct attention_loops *at)
{
    struct position batch = at->block.batch;
    struct dims axes = axes_union(varying_axes(at->scores.right), varying_axes(at->mix.right),
                                  hlo_rank(at->mix.right));
    for (int axis = 0; axis < batch.rank; axis++)
        if (dims_find(axes, axis) < 0)
            batch.at[axis] = index_constant(ix, 0);
    return position_flatten(ix, &batch, dims_slice(at->mix.dot->dims, 0, batch.rank));
}

static void pack_if_new(struct emitter *e, const struct attention_loops *at,
                        struct loop_value *packed_head)
{
    struct loop_value *head = index_value(e->ix, head_number(e->ix, at));
    loop_if(e->b, loop_binary(e->b, LOOP_NE, loop_get(e->b, packed_head), head));
    loop_set(e->b, packed_head, head);
    block_product_pack(e, &at->scores, &at->block.batch);
    block_product_pack(e, &at->mix, &at->block.batch);
    loop_end(e->b);
}

static struct position position_in_row(const struct attention_loops *at,
                                       const struct index *columns)
{
    struct position position = at->position;
    position.at[position.rank - 1] = columns;
    return position;
}

static void copy_terms(struct emitter *e, const struct index *terms, const void *context)
{
    const struct attention_loops *at = context;
    struct position position = position_in_row(at, terms);
    struct loop_value *value = emit_at(e, at->scores.dot->operands[0], &position);
    block_store(e->ix, at->queries, at->row, terms, as_block_factor(e, &at->scores, value));
}

static void copy_query(struct emitter *e, const struct attention_loops *at)
{
    int64_t depth = anchor_terms(at->scores.dot);
    emit_vector_loop(e, depth, native_lanes(e->target, at->scores.left_type), copy_terms, at);
    for (int64_t term = depth; term < block_product_left_width(&at->scores); term++) {
        struct loop_value *zero = loop_int(e->b, (struct loop_type){at->scores.left_type, 1}, 0);
        block_store(e->ix, at->queries, at->row, index_constant(e->ix, term),
                    as_block_factor(e, &at->scores, zero));
    }
}

static void finish_columns(struct emitter *e, const struct index *columns, const void *context)
{
    const struct attention_loops *at = context;
    const struct attention *attention = at->attention;
    struct position position = position_in_row(at, columns);
    provide_value(e, attention->mix, &position,
                  block_load(e->ix, at->sums, attention->mix->type, at->row, columns));
    emit_epilogue(e, attention->result, &position, emit_at(e, attention->result, &position));
}

static void finish_query(struct emitter *e, const struct attention_loops *at)
{
    if (at->attention->row_factor)
        provide_row_factor(e, &at->rows, &at->position, at->row);
    emit_vector_loop(e, hlo_dim(at->mix.dot, -1), native_lanes(e->target, at->mix.dot->type),
                     finish_columns, at);
}

static void each_query(struct emitter *e, struct attention_loops *at,
                       void (*visit)(struct emitter *, const struct attention_loops *))
{
    const struct index *zero = index_constant(e->ix, 0);
    struct index_loop loop = index_loop_between(e->ix, zero, at->block.rows);
    at->row = loop.counter;
    at->position = query_position(e->ix, at->attention, &at->block, at->row, zero);
    visit(e, at);
    index_loop_end(e->ix, loop);
}

static void compute_block(struct emitter *e, struct attention_loops *at)
{
    each_query(e, at, copy_query);
    block_product_multiply(e, &at->scores, at->queries, at->rows.scores, at->block.rows);
    emit_attention_rows(e, &at->rows, &at->block);
    block_product_multiply(e, &at->mix, at->rows.weights, at->sums, at->block.rows);
    each_query(e, at, finish_query);
}

/* Threads divide the blocks of all heads, and each packs the heads that it meets. */
bool generate_attention(struct emitter *e)
{
    struct attention attention;
    if (!fusion_attention(e->request->body, &attention))
        return false;
    struct indexer *ix = e->ix;
    struct attention_loops at = {.attention = &attention};
    plan_loops(e, &at);

    int axis = hlo_rank(attention.mix) - 2;
    struct extents box = extents_of(e, attention.mix, axis + 1);
    const struct index *queries = box.at[axis];
    box.bounds.at[axis] = ceil_div(box.bounds.at[axis], at.block_rows);
    box.at[axis] = index_steps(ix, queries, at.block_rows, box.bounds.at[axis]);
    struct loop_value *packed_head = loop_local(e->b, loop_index(e->b, -1));

    struct index_loop blocks = thread_part_begin(e, extents_product(ix, &box), true);
    at.block.batch = extents_unflatten(ix, &box, blocks.counter);
    at.block.first = index_affine(ix, at.block.batch.at[--at.block.batch.rank], at.block_rows, 0);
    at.block.rows =
        index_clamp(ix, index_scale_add(ix, at.block.first, -1, queries), 0, at.block_rows);
    pack_if_new(e, &at, packed_head);
    compute_block(e, &at);
    index_loop_end(ix, blocks);
    return true;
}
