#include "lower/products/attention_rows.h"

#include "lower/alignment.h"
#include "lower/emit/arithmetic.h"
#include "lower/emit/inline_reduction.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

enum {
    SCORE_BYTES = 4,
    PASS_VECTORS = 2, /* in each round, so that a reduction need not wait for the last one */
    NEVER = INT32_MAX,
};

static int pass_lanes(const struct emitter *e)
{
    int native = native_lanes(e->target, DTYPE_F32);
    return native == 1 ? 1 : PASS_VECTORS * native;
}

/* An odd number of cache lines, so that the rows of a tile fall into different sets. */
int64_t score_row_bytes(const struct emitter *e, int64_t width)
{
    int64_t bytes = round_up(width, pass_lanes(e)) * SCORE_BYTES;
    return (ceil_div(bytes, CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
}

/* The passes end at the real number of keys, so a mask changes nothing that they see. */
static const struct hlo_node *unmasked(const struct hlo_node *step)
{
    while (step->op == HLO_MASK)
        step = step->operands[0];
    return step;
}

static int pass_of(const struct attention_rows *rows, const struct hlo_node *node)
{
    int step = attention_step(rows->attention, node);
    return step < 0 ? 0 : rows->passes[step];
}

/* The last pass that reads the step from memory, or -1. */
static int last_reading(const struct attention_rows *rows, int step)
{
    const struct attention *attention = rows->attention;
    const struct hlo_node *node = attention->steps[step];
    int last = step == 0 ? 0 : -1;
    if (!is_wide_step(attention, node) || node->op == HLO_BROADCAST)
        return last;
    for (int later = step + 1; later < attention->step_count; later++) {
        const struct hlo_node *user = attention->steps[later];
        for (int i = 0; i < user->operand_count && user->op != HLO_REDUCE; i++)
            if (unmasked(user->operands[i]) == node && rows->passes[later] > rows->passes[step])
                last = (int)max64(last, rows->passes[later]);
    }
    return last;
}

struct slots {
    int64_t block_rows, row_bytes;
    struct slot {
        struct row_block block;
        int last_reading, element_bytes;
    } at[MOST_ATTENTION_STEPS + 1];
    int count;
};

/* A pass reads before it writes, so it may write over what it reads last, unless that is narrower.
 */
static struct row_block take_slot(struct emitter *e, struct slots *slots, int pass, int last,
                                  enum dtype type)
{
    struct slot *slot = slots->at, *end = slots->at + slots->count;
    while (slot < end && (slot->last_reading > pass || slot->element_bytes < dtype_bytes(type)))
        slot++;
    if (slot == end) {
        slot->block = (struct row_block){emitter_scratch(e, slots->block_rows * slots->row_bytes),
                                         slots->row_bytes};
        slots->count++;
    }
    *slot = (struct slot){slot->block, last, dtype_bytes(type)};
    return slot->block;
}

static void place_steps(struct emitter *e, struct attention_rows *rows, struct slots *slots)
{
    const struct attention *attention = rows->attention;
    for (int pass = 0; pass < rows->pass_count; pass++) {
        for (int step = 0; step < attention->step_count; step++) {
            int last = rows->passes[step] == pass ? last_reading(rows, step) : -1;
            if (last >= 0)
                rows->stored[step] = take_slot(e, slots, pass, last, attention->steps[step]->type);
        }
        if (pass == rows->weights_pass)
            rows->weights = take_slot(e, slots, pass, NEVER, rows->mix->left_type);
    }
    rows->scores = rows->stored[0];
}

struct attention_rows attention_rows_new(struct emitter *e, const struct attention *attention,
                                         const struct block_product *mix, int64_t block_rows,
                                         int64_t row_bytes)
{
    struct attention_rows rows = {attention, mix, pass_lanes(e), .pass_count = 1};
    for (int step = 1; step < attention->step_count; step++) {
        const struct hlo_node *node = attention->steps[step];
        for (int i = 0; i < node->operand_count; i++)
            rows.passes[step] = (int)max64(rows.passes[step], pass_of(&rows, node->operands[i]));
        if (is_wide_step(attention, node))
            rows.pass_count = (int)max64(rows.pass_count, rows.passes[step] + 1);
        if (node->op == HLO_REDUCE) {
            rows.passes[step]++;
            rows.stored[step] =
                (struct row_block){emitter_scratch(e, block_rows * SCORE_BYTES), SCORE_BYTES};
        }
    }
    rows.weights_pass = pass_of(&rows, attention->mix->operands[0]);
    place_steps(e, &rows, &(struct slots){.block_rows = block_rows, .row_bytes = row_bytes});
    return rows;
}

struct position query_position(struct indexer *ix, const struct attention *attention,
                               const struct query_block *block, const struct index *row,
                               const struct index *columns)
{
    struct loop_value *query = index_value(ix, index_add(ix, block->first, row));
    return matrix_position(&block->batch,
                           index_variable(ix, query, 0, hlo_dim(attention->mix, -2) - 1), columns);
}

static struct scope_key key_of(struct emitter *e, const struct hlo_node *node,
                               const struct position *position)
{
    return (struct scope_key){node, position_flatten(e->ix, position, node->dims)};
}

struct loop_value *provide_value(struct emitter *e, const struct hlo_node *node,
                                 const struct position *position, struct loop_value *value)
{
    return scope_remember(e->ix, key_of(e, node, position), value);
}

/* Where a pass stands. */
struct row_pass {
    struct emitter *e;
    const struct attention_rows *rows;
    int number;
    const struct index *row, *keys; /* in the block, which has room past the last key */
    struct position position;       /* among the scores, which have none */
    struct loop_value *totals[MOST_ATTENTION_STEPS];
};

/* The emitter computes each step, once it has been given those that come from memory. */
static struct loop_value *step_value(const struct row_pass *pass, const struct hlo_node *node)
{
    struct emitter *e = pass->e;
    const struct attention_rows *rows = pass->rows;
    int step = attention_step(rows->attention, node);
    struct position position = pass->position;
    position.rank = hlo_rank(node);
    struct loop_value *value = scope_find(e->ix, key_of(e, node, &position));
    if (value)
        return value;
    if (node->op == HLO_MASK)
        return provide_value(e, node, &position, step_value(pass, node->operands[0]));
    if (step == 0 || node->op == HLO_REDUCE ||
        (rows->stored[step].memory && rows->passes[step] < pass->number)) {
        const struct index *keys = node->op == HLO_REDUCE ? index_constant(e->ix, 0) : pass->keys;
        value = block_load(e->ix, rows->stored[step], storage_type(node->type), pass->row, keys);
        return provide_value(e, node, &position, value);
    }
    for (int i = 0; i < node->operand_count; i++)
        if (attention_step(rows->attention, node->operands[i]) >= 0)
            step_value(pass, node->operands[i]);
    return emit_at(e, node, &position);
}

void provide_row_factor(struct emitter *e, const struct attention_rows *rows,
                        const struct position *position, const struct index *row)
{
    struct row_pass pass = {e, rows, rows->pass_count, row, .position = *position};
    step_value(&pass, rows->attention->row_factor);
}

static struct loop_value *or_else(struct loop_builder *b, struct loop_value *is_real,
                                  struct loop_value *value, struct loop_value *filler)
{
    return is_real ? loop_select(b, is_real, value, filler) : value;
}

static struct loop_value *identity_of(const struct row_pass *pass, const struct hlo_node *reduce)
{
    return emit_identity(pass->e, reduce->attrs->combiner, reduce->type, pass->rows->lanes);
}

/* `is_real` is NULL where every lane is a key. */
static void visit_keys(struct row_pass *pass, const struct index *vector, bool is_last)
{
    struct emitter *e = pass->e;
    const struct attention_rows *rows = pass->rows;
    const struct attention *attention = rows->attention;
    pass->keys = index_scale_add(e->ix, vector, rows->lanes, index_ramp(e->ix, rows->lanes));
    pass->position.at[pass->position.rank - 1] =
        index_clamp(e->ix, pass->keys, 0, attention_keys(attention) - 1);
    struct loop_value *is_real =
        is_last ? index_within(e->ix, index_scale_add(e->ix, pass->keys, -1, rows->mix->terms), 1,
                               INT64_MAX)
                : NULL;

    struct loop_value *values[MOST_ATTENTION_STEPS] = {0};
    for (int step = 1; step < attention->step_count; step++) {
        const struct hlo_node *node = attention->steps[step];
        if (pass->totals[step]) {
            struct loop_value *term = step_value(pass, node->operands[0]);
            term = or_else(e->b, is_real, term, identity_of(pass, node));
            struct loop_value *total = loop_get(e->b, pass->totals[step]);
            loop_set(e->b, pass->totals[step],
                     emit_binary(e->b, node->attrs->combiner, total, term));
        } else if (node->op != HLO_REDUCE && rows->stored[step].memory &&
                   rows->passes[step] == pass->number) {
            values[step] = step_value(pass, node);
        }
    }
    if (pass->number == rows->weights_pass) {
        struct loop_value *weights = step_value(pass, attention->mix->operands[0]);
        weights = or_else(e->b, is_real, weights, loop_int(e->b, weights->type, 0));
        block_store(e->ix, rows->weights, pass->row, pass->keys,
                    as_block_factor(e, rows->mix, weights));
    }
    for (int step = 1; step < attention->step_count; step++)
        if (values[step])
            block_store(e->ix, rows->stored[step], pass->row, pass->keys, values[step]);
}

static void visit_row(struct row_pass *pass)
{
    struct indexer *ix = pass->e->ix;
    int lanes = pass->rows->lanes;
    const struct index *keys = pass->rows->mix->terms;
    struct index_division vectors = index_divide(ix, keys, lanes);
    if (vectors.quotient->high > 0) {
        struct index_loop loop = index_loop_between(ix, index_constant(ix, 0), vectors.quotient);
        visit_keys(pass, loop.counter, false);
        index_loop_end(ix, loop);
    }
    if (vectors.remainder->high == 0)
        return;
    struct index_loop last =
        index_loop_between(ix, vectors.quotient, index_steps(ix, keys, lanes, INT64_MAX));
    visit_keys(pass, last.counter, true);
    index_loop_end(ix, last);
}

/* What is the same along the row is computed ahead of it. */
static void begin_row(struct row_pass *pass)
{
    const struct attention *attention = pass->rows->attention;
    for (int step = 1; step < attention->step_count; step++) {
        const struct hlo_node *node = attention->steps[step];
        int number = pass->rows->passes[step];
        if (node->op == HLO_BROADCAST && number == pass->number)
            step_value(pass, node->operands[0]);
        if (node->op == HLO_REDUCE && number == pass->number + 1)
            pass->totals[step] = loop_local(pass->e->b, identity_of(pass, node));
    }
}

static void end_row(const struct row_pass *pass)
{
    struct emitter *e = pass->e;
    const struct attention *attention = pass->rows->attention;
    for (int step = 1; step < attention->step_count; step++) {
        if (!pass->totals[step])
            continue;
        struct loop_value *total = loop_get(e->b, pass->totals[step]);
        for (int half = pass->rows->lanes / 2; half > 0; half /= 2) {
            struct loop_value *low = loop_lane_range(e->b, total, 0, half);
            total = emit_binary(e->b, attention->steps[step]->attrs->combiner, low,
                                loop_lane_range(e->b, total, half, half));
        }
        block_store(e->ix, pass->rows->stored[step], pass->row, index_constant(e->ix, 0), total);
    }
}

/* Each pass takes as many rows as stay in the nearest cache, so that their work can overlap. */
void emit_attention_rows(struct emitter *e, const struct attention_rows *rows,
                         const struct query_block *block)
{
    struct indexer *ix = e->ix;
    const struct index *zero = index_constant(ix, 0);
    struct index_blocks near =
        index_blocks_begin(ix, (struct index_range){zero, block->rows},
                           max64(e->target->l1_bytes / 2 / rows->scores.row_bytes, 1));
    for (int number = 0; number < rows->pass_count; number++) {
        struct index_loop loop = index_loop_between(ix, near.range.begin, near.range.end);
        struct row_pass pass = {e, rows, number, loop.counter,
                                .position =
                                    query_position(ix, rows->attention, block, loop.counter, zero)};
        begin_row(&pass);
        visit_row(&pass);
        end_row(&pass);
        index_loop_end(ix, loop);
    }
    index_loop_end(ix, near.loop);
}
