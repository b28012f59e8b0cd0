/* The packed right side is [panel][step][vector][column][term of the group], with every panel and
 * group whole. Past the matrix it repeats the last column or term. */
#include "lower/products/block_product.h"

#include "lower/emit/arithmetic.h"
#include "passes/anchor.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

#include <math.h>

enum {
    MOST_VECTORS = 4,
    SMALL_CODE_ROWS = 4,
    LEAST_PART_STEPS = 128, /* so that adding up the parts of a sum costs little */
    SQUARE = 4,             /* words: every vector unit transposes such squares quickly */
    BYTE_EXCESS = 128,
};

static int vector_columns(const struct block_product *product)
{
    return product->tile.lanes / product->tile.group;
}

static int panel_columns(const struct block_product *product)
{
    return product->tile.vectors * vector_columns(product);
}

static int64_t all_steps(const struct block_product *product)
{
    return ceil_div(anchor_terms(product->dot), product->tile.group);
}

static int64_t all_panels(const struct block_product *product)
{
    return ceil_div(hlo_dim(product->dot, -1), panel_columns(product));
}

static int64_t step_bytes(const struct block_product *product)
{
    return (int64_t)product->tile.vectors * product->tile.lanes * dtype_bytes(product->right_type);
}

int64_t block_product_left_width(const struct block_product *product)
{
    return all_steps(product) * product->tile.group;
}

int64_t block_product_result_width(const struct block_product *product)
{
    return all_panels(product) * panel_columns(product);
}

int64_t block_product_packed_bytes(const struct block_product *product)
{
    return all_panels(product) * all_steps(product) * step_bytes(product);
}

static void choose_tile(const struct emitter *e, struct block_product *product)
{
    bool is_small = prefers_small_code(e, product->dot->type);
    struct block_product trial = *product;
    double least = INFINITY;
    for (trial.tile.vectors = 1; trial.tile.vectors <= (is_small ? 1 : MOST_VECTORS);
         trial.tile.vectors++) {
        int rows = (int)clamp64(tile_most_rows(e->target, trial.tile), 1,
                                is_small ? SMALL_CODE_ROWS : BLOCK_ROW_UNIT);
        while (BLOCK_ROW_UNIT % rows != 0)
            rows--;
        trial.tile.rows = rows;
        double cycles =
            (double)all_panels(&trial) * tile_step_cycles(e->target, trial.tile, false) / rows;
        if (cycles < least) {
            least = cycles;
            product->tile = trial.tile;
        }
    }
}

/* The best one with a word of terms for each of several columns, or NULL. */
static const struct dot_unit *choose_unit(const struct target *target)
{
    for (int i = 0; i < target->dot_unit_count; i++)
        if (target->dot_units[i].most_lanes >= SQUARE && target->vector_bytes > 0)
            return &target->dot_units[i];
    return NULL;
}

static void choose_types(struct block_product *product)
{
    const struct dot_unit *unit = product->tile.unit;
    product->left_type = product->dot->operands[0]->type;
    product->right_type = product->dot->operands[1]->type;
    if (unit && unit->stored & stored_as(product->left_type))
        return;
    if (!unit)
        product->left_type = product->right_type = product->dot->type;
    else if (unit->stored & STORED_S16)
        product->left_type = product->right_type = DTYPE_S16;
    else
        product->left_type = product->left_type == DTYPE_S8 ? DTYPE_U8 : DTYPE_S8;
}

struct block_product block_product_new(struct emitter *e, const struct hlo_node *dot,
                                       const struct hlo_node *right, const struct index *terms,
                                       const struct index *columns, bool has_limited_rows)
{
    const struct dot_unit *unit = dot->type == DTYPE_S32 ? choose_unit(e->target) : NULL;
    struct block_product product = {
        .dot = dot,
        .right = right,
        .tile = {.lanes =
                     unit ? unit->terms * unit->most_lanes : native_lanes(e->target, dot->type),
                 .group = unit ? unit->terms : 1,
                 .type = dot->type,
                 .unit = unit},
        .terms = terms,
        .columns = columns,
    };
    choose_types(&product);
    choose_tile(e, &product);
    product.last_rows =
        has_limited_rows ? product.tile.rows > 1 : (int)(hlo_dim(dot, -2) % product.tile.rows);
    product.packed = emitter_scratch(e, block_product_packed_bytes(&product));
    if (dtype_bytes(product.left_type) == 1 && product.left_type != dot->operands[0]->type)
        product.excess =
            emitter_scratch(e, block_product_result_width(&product) * dtype_bytes(dot->type));
    return product;
}

struct loop_value *as_block_factor(struct emitter *e, const struct block_product *product,
                                   struct loop_value *value)
{
    value = loop_convert(e->b, value, product->left_type);
    int64_t sign = product->left_type == DTYPE_U8 ? BYTE_EXCESS : -BYTE_EXCESS;
    return product->excess ? loop_with_int(e->b, LOOP_XOR, value, sign) : value;
}

struct loop_value *block_load(struct indexer *ix, struct row_block block, enum dtype type,
                              const struct index *row, const struct index *columns)
{
    return access_load(ix, block.memory, type,
                       index_scale_add(ix, row, block.row_bytes / dtype_bytes(type), columns));
}

void block_store(struct indexer *ix, struct row_block block, const struct index *row,
                 const struct index *columns, struct loop_value *value)
{
    int64_t stride = block.row_bytes / dtype_bytes(value->type.element);
    access_store(ix, block.memory, index_scale_add(ix, row, stride, columns),
                 loop_splat(ix->b, value, columns->lanes));
}

struct position matrix_position(const struct position *batch, const struct index *row,
                                const struct index *column)
{
    struct position position = *batch;
    position.at[position.rank++] = row;
    position.at[position.rank++] = column;
    return position;
}

/* Where the loops stand. */
struct block_loops {
    struct emitter *e;
    const struct block_product *product;
    const struct position *batch;
    struct row_block left, result;
    const struct index *panel, *first_row, *first_step, *steps;
};

static const struct index *needed_steps(struct indexer *ix, const struct block_product *product)
{
    return index_steps(ix, product->terms, product->tile.group, all_steps(product));
}

static const struct index *needed_panels(struct indexer *ix, const struct block_product *product)
{
    return index_steps(ix, product->columns, panel_columns(product), all_panels(product));
}

static const struct index *first_column(const struct block_loops *at, int vector)
{
    return index_affine(at->e->ix, at->panel, panel_columns(at->product),
                        (int64_t)vector * vector_columns(at->product));
}

static const struct index *columns_of(const struct block_loops *at, int vector)
{
    return index_add(at->e->ix, first_column(at, vector),
                     index_ramp(at->e->ix, vector_columns(at->product)));
}

static const struct index *packed_offset(const struct block_loops *at, const struct index *step,
                                         int vector)
{
    struct indexer *ix = at->e->ix;
    struct tile_shape tile = at->product->tile;
    step = index_scale_add(ix, at->panel, all_steps(at->product), step);
    return index_scale_add(ix, index_affine(ix, step, tile.vectors, vector), tile.lanes,
                           index_ramp(ix, tile.lanes));
}

static struct loop_value *read_right(const struct block_loops *at, const struct index *terms,
                                     const struct index *columns, int lanes)
{
    struct position position = matrix_position(at->batch, terms, columns);
    struct loop_value *value = emit_at(at->e, at->product->right, &position);
    return loop_splat(at->e->b, loop_convert(at->e->b, value, at->product->right_type), lanes);
}

/* Runs of so many lanes, from x and from y in turn. */
static struct loop_value *interleaved(struct loop_builder *b, struct loop_value *x,
                                      struct loop_value *y, int run)
{
    int lanes = x->type.lanes, order[MAX_LANES];
    for (int lane = 0; lane < 2 * lanes; lane++)
        order[lane] = lane / run % 2 * lanes + lane / (2 * run) * run + lane % run;
    return loop_shuffle(b, x, y, order, 2 * lanes);
}

/* Joins a power of two of vectors, which give runs of so many lanes in turn. */
static struct loop_value *join_vectors(struct loop_builder *b, struct loop_value **vectors,
                                       int count, int run)
{
    for (; count > 1; count /= 2, run *= 2)
        for (int i = 0; i < count; i += 2)
            vectors[i / 2] = interleaved(b, vectors[i], vectors[i + 1], run);
    return vectors[0];
}

static void pack_steps(const struct block_loops *at)
{
    const struct block_product *product = at->product;
    struct indexer *ix = at->e->ix;
    int group = product->tile.group;
    struct index_loop steps = index_loop_between(ix, index_constant(ix, 0), at->steps);
    for (int vector = 0; vector < product->tile.vectors; vector++) {
        const struct index *columns =
            index_clamp(ix, columns_of(at, vector), 0, hlo_dim(product->dot, -1) - 1);
        struct loop_value *terms[MAX_LANES] = {0};
        for (int i = 0; i < group; i++) {
            const struct index *term = index_clamp(ix, index_affine(ix, steps.counter, group, i), 0,
                                                   anchor_terms(product->dot) - 1);
            terms[i] = read_right(at, term, columns, vector_columns(product));
        }
        access_store(ix, product->packed, packed_offset(at, steps.counter, vector),
                     join_vectors(ix->b, terms, group, 1));
    }
    index_loop_end(ix, steps);
}

/* Within each square's lanes: runs from the first or the second halves of x and y, in turn. */
static struct loop_value *unpacked(struct loop_builder *b, struct loop_value *x,
                                   struct loop_value *y, int run, int half)
{
    int lanes = x->type.lanes, order[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++) {
        int place = lane % SQUARE;
        order[lane] = lane - place + place / run % 2 * lanes + half * SQUARE / 2 +
                      place / (2 * run) * run + place % run;
    }
    return loop_shuffle(b, x, y, order, lanes);
}

/* For one column of each square in a vector, the terms of those steps. A step's terms are a word.
 */
static struct loop_value *read_squares(const struct block_loops *at, const struct index *first_step,
                                       const struct index *column)
{
    struct indexer *ix = at->e->ix;
    int group = at->product->tile.group, count = vector_columns(at->product) / SQUARE;
    const struct index *terms =
        index_scale_add(ix, first_step, group, index_ramp(ix, SQUARE * group));
    struct loop_value *pieces[MAX_LANES / SQUARE] = {0};
    for (int i = 0; i < count; i++) {
        pieces[i] =
            read_right(at, terms, index_affine(ix, column, 1, (int64_t)i * SQUARE), SQUARE * group);
        if (group > 1)
            pieces[i] = loop_regroup(ix->b, pieces[i], (struct loop_type){DTYPE_S32, SQUARE});
    }
    return join_vectors(ix->b, pieces, count, SQUARE);
}

/* Where each column's terms are consecutive, as those of a key are. */
static void pack_squares(const struct block_loops *at)
{
    const struct block_product *product = at->product;
    struct indexer *ix = at->e->ix;
    struct index_loop squares = index_loop_between(
        ix, index_constant(ix, 0), index_steps(ix, at->steps, SQUARE, all_steps(product) / SQUARE));
    const struct index *first_step = index_affine(ix, squares.counter, SQUARE, 0);
    for (int vector = 0; vector < product->tile.vectors; vector++) {
        struct loop_value *rows[SQUARE];
        for (int i = 0; i < SQUARE; i++)
            rows[i] =
                read_squares(at, first_step, index_affine(ix, first_column(at, vector), 1, i));
        for (int i = 0; i < SQUARE; i++) {
            struct loop_value *upper = unpacked(ix->b, rows[0], rows[1], 1, i / 2);
            struct loop_value *lower = unpacked(ix->b, rows[2], rows[3], 1, i / 2);
            struct loop_value *step = unpacked(ix->b, upper, lower, 2, i % 2);
            if (product->tile.group > 1)
                step = loop_regroup(ix->b, step,
                                    (struct loop_type){product->right_type, product->tile.lanes});
            access_store(ix, product->packed,
                         packed_offset(at, index_affine(ix, first_step, 1, i), vector), step);
        }
    }
    index_loop_end(ix, squares);
}

static bool suits_squares(struct emitter *e, const struct block_product *product)
{
    int group = product->tile.group;
    if (anchor_terms(product->dot) % ((int64_t)SQUARE * group) != 0 ||
        vector_columns(product) % SQUARE != 0 || prefers_small_code(e, product->dot->type) ||
        group * dtype_bytes(product->right_type) != dtype_bytes(DTYPE_S32))
        return false;
    const struct index *zero = index_constant(e->ix, 0);
    struct position position = position_unflatten(e->ix, zero, product->right->dims);
    const struct index *first = emit_offset(e, product->right, &position);
    position.at[position.rank - 2] = index_constant(e->ix, 1);
    return emit_offset(e, product->right, &position) == index_affine(e->ix, first, 1, 1);
}

static struct loop_value *load_packed(const struct factors *factors, int vector,
                                      const struct index *step)
{
    const struct block_loops *at = factors->context;
    return access_load(at->e->ix, at->product->packed, at->product->right_type,
                       packed_offset(at, index_add(at->e->ix, at->first_step, step), vector));
}

/* With no block, the left side is all zeros. */
static struct loop_value *load_left(const struct factors *factors, int row,
                                    const struct index *step)
{
    const struct block_loops *at = factors->context;
    const struct block_product *product = at->product;
    struct indexer *ix = at->e->ix;
    int group = product->tile.group;
    if (!at->left.memory)
        return as_block_factor(at->e, product,
                               loop_int(ix->b, (struct loop_type){product->left_type, group}, 0));
    step = index_add(ix, at->first_step, step);
    return block_load(ix, at->left, product->left_type, index_affine(ix, at->first_row, 1, row),
                      index_scale_add(ix, step, group, index_ramp(ix, group)));
}

static struct tile_sums sum_tile(const struct block_loops *at, int rows)
{
    struct tile_shape shape = at->product->tile;
    shape.rows = rows;
    struct microkernel tile = microkernel_begin(at->e, shape, at->steps->high);
    struct factors factors = {
        .left = load_left, .right = load_packed, .context = at, .rows = (UINT32_C(1) << rows) - 1};
    if (at->steps->term_count == 0)
        microkernel_run(&tile, &factors, 0, at->steps->constant);
    else
        microkernel_run_to(&tile, &factors, at->steps);
    return microkernel_end(&tile);
}

static void pack_panel(const struct block_loops *at, bool in_squares)
{
    const struct block_product *product = at->product;
    (in_squares ? pack_squares : pack_steps)(at);
    if (!product->excess)
        return;
    struct tile_sums sums = sum_tile(at, 1);
    for (int vector = 0; vector < product->tile.vectors; vector++)
        access_store(at->e->ix, product->excess, columns_of(at, vector), sums.vectors[vector]);
}

void block_product_pack(struct emitter *e, const struct block_product *product,
                        const struct position *batch)
{
    struct indexer *ix = e->ix;
    const struct index *zero = index_constant(ix, 0), *panels = needed_panels(ix, product);
    struct block_loops at = {e, product, batch, .first_step = zero,
                             .steps = needed_steps(ix, product)};
    int64_t whole = hlo_dim(product->dot, -1) / panel_columns(product);
    if (whole > 0) {
        struct index_loop loop = index_loop_between(ix, zero, index_clamp(ix, panels, 0, whole));
        at.panel = loop.counter;
        pack_panel(&at, suits_squares(e, product));
        index_loop_end(ix, loop);
    }
    if (whole == all_panels(product))
        return;
    at.panel = index_constant(ix, whole);
    struct index_loop last = index_loop_between(ix, at.panel, panels);
    pack_panel(&at, false);
    index_loop_end(ix, last);
}

static void multiply_tile(const struct block_loops *at, int rows)
{
    const struct block_product *product = at->product;
    struct indexer *ix = at->e->ix;
    struct loop_builder *b = ix->b;
    struct tile_sums sums = sum_tile(at, rows);
    struct loop_value *is_first = index_within(ix, at->first_step, 0, 0);
    for (int i = 0; i < rows * product->tile.vectors; i++) {
        const struct index *row = index_affine(ix, at->first_row, 1, i / product->tile.vectors);
        const struct index *columns = columns_of(at, i % product->tile.vectors);
        struct loop_value *sum = sums.vectors[i], *first = sum;
        if (product->excess)
            first = loop_binary(b, LOOP_SUB, sum,
                                access_load(ix, product->excess, product->dot->type, columns));
        if (is_first) {
            struct loop_value *earlier =
                block_load(ix, at->result, product->dot->type, row, columns);
            first = loop_select(b, is_first, first, loop_binary(b, LOOP_ADD, sum, earlier));
        }
        block_store(ix, at->result, row, columns, first);
    }
}

static void multiply_tiles(struct block_loops at, const struct index *tiles, int rows,
                           struct index_range panels)
{
    struct indexer *ix = at.e->ix;
    struct index_loop tile = index_loop_between(ix, index_constant(ix, 0), tiles);
    at.first_row = index_scale_add(ix, tile.counter, rows, at.first_row);
    struct index_loop panel = index_loop_between(ix, panels.begin, panels.end);
    at.panel = panel.counter;
    multiply_tile(&at, rows);
    index_loop_end(ix, panel);
    index_loop_end(ix, tile);
}

/* A part of the right side, of some steps and panels, stays in the nearest cache for all tiles. */
void block_product_multiply(struct emitter *e, const struct block_product *product,
                            struct row_block left, struct row_block result,
                            const struct index *rows)
{
    struct indexer *ix = e->ix;
    const struct index *zero = index_constant(ix, 0);
    struct block_loops at = {e,      product,           .left = left,
                             result, .first_row = zero, .steps = needed_steps(ix, product)};
    int64_t near_steps = e->target->l1_bytes / 2 / step_bytes(product);
    int64_t part_steps = min64(max64(near_steps, LEAST_PART_STEPS), all_steps(product));
    const struct index *part_count = index_steps(ix, at.steps, part_steps, INT64_MAX);
    struct index_loop parts = index_loop_between(
        ix, zero, index_clamp(ix, part_count, 1, ceil_div(all_steps(product), part_steps)));
    at.first_step = index_affine(ix, parts.counter, part_steps, 0);
    at.steps =
        at.steps->term_count == 0 && at.steps->constant % part_steps == 0
            ? index_constant(ix, part_steps)
            : index_clamp(ix, index_scale_add(ix, at.first_step, -1, at.steps), 0, part_steps);

    struct index_blocks panels =
        index_blocks_begin(ix, (struct index_range){zero, needed_panels(ix, product)},
                           max64(near_steps / part_steps, 1));
    struct index_division tiles = index_divide(ix, rows, product->tile.rows);
    multiply_tiles(at, tiles.quotient, product->tile.rows, panels.range);
    if (product->last_rows > 0) {
        at.first_row = index_affine(ix, tiles.quotient, product->tile.rows, 0);
        multiply_tiles(at, index_divide(ix, tiles.remainder, product->last_rows).quotient,
                       product->last_rows, panels.range);
    }
    index_loop_end(ix, panels.loop);
    index_loop_end(ix, parts);
}
