#include "lower/products/microkernel.h"

#include "lower/alignment.h"
#include "support/integer.h"

#include <assert.h>
#include <math.h>

/* The core that the estimates assume: two units that multiply and add, each four cycles deep, and
 * two that load. */
enum {
    PRODUCT_UNITS = 2,
    PRODUCT_LATENCY = 4,
    LOAD_UNITS = 2,
    BUSY_SUMS = PRODUCT_UNITS * PRODUCT_LATENCY, /* with fewer, a unit waits for its last result */
    FAR_BYTES_PER_CYCLE = 24,                    /* from the L2 cache, somewhat below its peak */
    MEMORY_BYTES_PER_CYCLE = 6,                  /* from beyond it, for one core */
};
static const double fused_product_cycles = 1.0 / PRODUCT_UNITS;
static const double unfused_product_cycles = 0.75; /* two instructions, on more ports */
/* Without a dot unit, each row's byte goes through a scalar register on its way to the lanes. */
static const double widened_row_cycles = 1;

/* Work on other units overlaps the products, but never perfectly. These shares of it are counted
 * anyway, so that of two plans with the same products, the one that moves less wins. */
static const double exposed_load_share = 0.05, exposed_fetch_share = 0.1,
                    exposed_memory_share = 0.25;

/* On a microcontroller: a product's instructions, with its share of the loop's own. */
static const double loop_share = 0.1, fused_product_instructions = 1.1,
                    unfused_product_instructions = 2.1;

enum {
    ADDRESS_REGISTERS = 3, /* two pointers and a counter */
    ROW_REGISTERS = 1,     /* the row's value */
    UNFUSED_REGISTERS = 2, /* without FMA, products wait in these to be added */
    HOISTED_REGISTERS = 2, /* for broadcasts that LLVM moves ahead of their products */
    PASSING_REGISTERS = 3, /* for the vectors, where each is used up before the next */
    MOST_SPREAD_SUMS = 12, /* each has a second register, where its products wait */
    STEPS_IN_REGISTER = 4, /* where a step's terms are a word, which a product takes as a lane */
};

enum {
    MOST_UNROLL = 4,                 /* enough to hide a loop's own instructions */
    LEAST_UNROLL = 2,                /* for a tile whose one step is long already */
    LARGE_TILE_SUMS = 2 * BUSY_SUMS, /* above this, a step is that long */
    FLASH_LOOP_PRODUCTS = 48,        /* in a round on a microcontroller, to hide the same */
    FLASH_MOST_UNROLL = 16,          /* more would cost flash and save little */
    /* The error of a running sum grows with its length, so a longer one is made of parts. They
     * are long, so that adding them up costs little. */
    LONGEST_RUNNING_SUM = 1024,
    LEAST_PART_STEPS = 512,
};

int tile_registers(const struct target *target, enum dtype type)
{
    if (target->vector_bytes > 0 || dtype_is(type, TYPES_FLOAT))
        return target->vector_registers;
    return target->integer_registers - ADDRESS_REGISTERS;
}

static int register_rows(struct tile_shape shape)
{
    return (int)ceil_div(shape.rows, rows_in_register(shape.unit));
}

static bool takes_lanes(const struct target *target, struct tile_shape shape)
{
    return shape.unit ? shape.unit->takes_lane
                      : target->has_lane_operand && shape.group == 1 && shape.type == DTYPE_F32;
}

/* A core that runs in order stalls at each change from products to loads, so it makes few. */
static bool loads_together(const struct target *target, struct tile_shape shape)
{
    return target->is_in_order && !shape.unit;
}

/* Where each row of sums has a register for its terms too. */
static int most_resident_rows(const struct target *target, struct tile_shape shape)
{
    int free = target->vector_registers - (shape.unit ? shape.unit->spare_registers : 0) -
               (int)min64(shape.vectors, PASSING_REGISTERS);
    int rows = free / (shape.vectors + 1);
    if (rows > 1 && loads_together(target, shape))
        rows = (int)max64((target->vector_registers - shape.vectors) / (shape.vectors + 1), 1);
    return rows * rows_in_register(shape.unit);
}

static int most_rows_for_unit(const struct target *target, const struct dot_unit *unit, int vectors)
{
    /* A single row uses each vector once, and so holds one at a time. */
    if (unit->most_sums > 0)
        return vectors <= unit->most_columns ? unit->most_sums / vectors
                                             : vectors <= unit->most_sums;
    int free = target->vector_registers - unit->spare_registers;
    return (int)max64((free - vectors) / vectors, vectors < free);
}

static int most_plain_rows(const struct target *target, struct tile_shape shape)
{
    bool is_scalar_integer = target->vector_bytes == 0 && dtype_is(shape.type, TYPES_INTEGER);
    int free = tile_registers(target, shape.type) - ROW_REGISTERS -
               (target->has_fma || is_scalar_integer ? 0 : UNFUSED_REGISTERS);
    if (target_fuses_slowly(target) && shape.type == DTYPE_F32)
        free -= HOISTED_REGISTERS; /* for loads, likewise */
    if (target->has_scalar_operand && shape.group == 1)
        free += ROW_REGISTERS;
    /* LLVM moves the broadcasts of so tall a tile ahead of their products, and would spill. */
    if (target->has_broadcast_operand && shape.vectors == 2)
        free -= HOISTED_REGISTERS;
    int rows = (free - shape.vectors) / shape.vectors;
    /* A single row uses each vector once, straight from memory. */
    return rows < 1 && shape.vectors < free ? 1 : rows;
}

int tile_most_rows(const struct target *target, struct tile_shape shape)
{
    int rows = shape.unit ? most_rows_for_unit(target, shape.unit, shape.vectors)
                          : most_plain_rows(target, shape);
    if (takes_lanes(target, shape) || rows_in_register(shape.unit) > 1)
        rows = most_resident_rows(target, shape);
    if (shape.unit && shape.unit->spread)
        rows = (int)min64(rows, MOST_SPREAD_SUMS / shape.vectors);
    return target->pairs_loads ? (int)min64(rows, BUSY_SUMS) : rows; /* a taller tile spills */
}

bool prefers_small_code(const struct emitter *e, enum dtype type)
{
    return e->request->options->small_code ||
           (e->target->float_bytes == 0 && dtype_is(type, TYPES_FLOAT));
}

static int latency_of(struct tile_shape shape)
{
    return (int)max64(PRODUCT_LATENCY, shape.unit ? shape.unit->latency : 0);
}

static int sets_for(struct tile_shape shape)
{
    return (int)clamp64(PRODUCT_UNITS * latency_of(shape) / (register_rows(shape) * shape.vectors),
                        1, MOST_UNROLL);
}

/* Whether a microcontroller has one instruction for both. */
static bool multiplies_and_adds(const struct target *target, enum dtype type)
{
    return dtype_is(type, TYPES_FLOAT) ? target->has_fma : target_has_feature(target, "thumb2");
}

/* NEON multiplies 32-bit integers at half the rate of floats. */
static double plain_integer_cycles(const struct target *target)
{
    return target->has_lane_operand ? 2 * fused_product_cycles : unfused_product_cycles;
}

double tile_step_cycles(const struct target *target, struct tile_shape shape, bool is_far)
{
    double products = shape.rows * shape.vectors, loads = shape.rows + shape.vectors;
    if (target->is_microcontroller && shape.unit)
        return products * (shape.unit->sum_cost + loop_share) + shape.rows * shape.unit->row_cost +
               shape.vectors * shape.unit->column_cost;
    if (target->is_microcontroller)
        return products * (multiplies_and_adds(target, shape.type) ? fused_product_instructions
                                                                   : unfused_product_instructions) +
               loads;
    if (takes_lanes(target, shape))
        loads = (double)shape.rows / STEPS_IN_REGISTER + shape.vectors;
    if (rows_in_register(shape.unit) > 1) /* joining two rows costs as much as a product */
        products = register_rows(shape) * (shape.vectors + 1);
    if (shape.unit)
        products *= shape.unit->time;
    double cycles =
        fmax(products * (target->has_fma ? fused_product_cycles : unfused_product_cycles),
             loads / LOAD_UNITS);
    if (!shape.unit && target->dot_unit_count > 0 && dtype_is(shape.type, TYPES_INTEGER))
        cycles = products * plain_integer_cycles(target) + shape.rows * widened_row_cycles;
    if (target->is_in_order) /* a vector's load holds up the products */
        cycles += loads * fused_product_cycles;
    cycles = fmax(cycles, (double)latency_of(shape) / sets_for(shape));
    double fetch = is_far ? (double)shape.vectors * target->vector_bytes / FAR_BYTES_PER_CYCLE : 0;
    return fmax(cycles, fetch) + exposed_load_share * loads + exposed_fetch_share * fetch;
}

double cycles_with_weights(double cycles, int64_t weight_bytes)
{
    double fetch = (double)weight_bytes / MEMORY_BYTES_PER_CYCLE;
    return fmax(cycles, fetch) + exposed_memory_share * fmin(cycles, fetch);
}

static int sum_count(const struct microkernel *tile)
{
    return tile->sets * register_rows(tile->shape) * tile->shape.vectors;
}

static int64_t total_offset(const struct microkernel *tile, int sum)
{
    return (int64_t)sum * tile->shape.lanes * dtype_bytes(tile->shape.type);
}

struct microkernel microkernel_begin(struct emitter *e, struct tile_shape shape, int64_t steps)
{
    bool is_plain = prefers_small_code(e, shape.type) || e->target->vector_bytes == 0 ||
                    e->target->is_microcontroller;
    struct microkernel tile = {.e = e, .shape = shape, .sets = is_plain ? 1 : sets_for(shape)};
    struct loop_type sums = {shape.type, shape.lanes};
    if (shape.unit)
        sums.lanes = shape.lanes / terms_in_lane(shape.unit) * rows_in_register(shape.unit);
    struct loop_value *zeros = loop_int(e->b, sums, 0);
    for (int i = 0; i < sum_count(&tile); i++)
        tile.sums[i] = loop_local(e->b, zeros);
    if (!dtype_is(shape.type, TYPES_FLOAT) || steps / tile.sets <= LONGEST_RUNNING_SUM)
        return tile;

    /* The error is least where the parts are as long as they are many. */
    tile.part_steps = tile.sets * max64(LEAST_PART_STEPS, (int64_t)sqrt((double)steps / tile.sets));
    tile.pending = loop_local(e->b, loop_index(e->b, 0));
    tile.totals = emitter_scratch(e, total_offset(&tile, sum_count(&tile)));
    for (int i = 0; i < sum_count(&tile); i++)
        loop_store(e->b, zeros, tile.totals, total_offset(&tile, i));
    return tile;
}

static struct loop_value *whole_sum(const struct microkernel *tile, int sum)
{
    struct loop_builder *b = tile->e->b;
    struct loop_value *part = loop_get(b, tile->sums[sum]);
    if (!tile->totals)
        return part;
    return loop_binary(b, LOOP_ADD, part,
                       loop_load(b, part->type, tile->totals, total_offset(tile, sum)));
}

/* Counts those steps, and starts a new part if this one is long enough. */
static void end_steps(const struct microkernel *tile, int64_t steps)
{
    struct loop_builder *b = tile->e->b;
    struct loop_value *pending = loop_with_int(b, LOOP_ADD, loop_get(b, tile->pending), steps);
    loop_set(b, tile->pending, pending);
    loop_if(b, loop_binary(b, LOOP_LE, loop_index(b, tile->part_steps), pending));
    for (int i = 0; i < sum_count(tile); i++) {
        struct loop_value *sum = whole_sum(tile, i);
        loop_store(b, sum, tile->totals, total_offset(tile, i));
        loop_set(b, tile->sums[i], loop_int(b, sum->type, 0));
    }
    loop_set(b, tile->pending, loop_index(b, 0));
    loop_end(b);
}

static struct loop_value *left_range(const struct microkernel *tile, const struct factors *factors,
                                     int row, const struct index *step, int first, int count)
{
    struct indexer *ix = tile->e->ix;
    const struct index *terms = index_scale_add(ix, step, tile->shape.group,
                                                index_affine(ix, index_ramp(ix, count), 1, first));
    return loop_splat(ix->b, factors->left_terms(factors, row, terms), count);
}

/* x and then y, which have the same lanes. */
static struct loop_value *joined(struct loop_builder *b, struct loop_value *x, struct loop_value *y)
{
    int order[MAX_LANES];
    for (int lane = 0; lane < 2 * x->type.lanes; lane++)
        order[lane] = lane;
    return loop_shuffle(b, x, y, order, 2 * x->type.lanes);
}

static bool takes_part(const struct microkernel *tile, const struct factors *factors, int row)
{
    return row < tile->shape.rows && factors->rows >> row & 1;
}

/* A row that takes no part has zeros. */
static struct loop_value *left_pair(const struct microkernel *tile, const struct factors *factors,
                                    int first, const struct index *step)
{
    struct loop_builder *b = tile->e->b;
    struct loop_value *pair[2] = {0};
    for (int i = 0; i < 2; i++)
        if (takes_part(tile, factors, first + i))
            pair[i] = loop_splat(b, factors->left(factors, first + i, step), tile->shape.group);
    for (int i = 0; i < 2; i++)
        if (!pair[i] && pair[1 - i])
            pair[i] = loop_int(b, pair[1 - i]->type, 0);
    return pair[0] ? joined(b, pair[0], pair[1]) : NULL;
}

/* The left side of a step for one row of registers, or NULL if that takes no part. */
static struct loop_value *left_of(const struct microkernel *tile, const struct factors *factors,
                                  int row, const struct index *step)
{
    const struct dot_unit *unit = tile->shape.unit;
    if (unit && unit->pairs_rows)
        return left_pair(tile, factors, 2 * row, step);
    if (!takes_part(tile, factors, row))
        return NULL;
    struct loop_value *left = factors->left(factors, row, step);
    return unit ? left : loop_splat(tile->e->b, left, tile->shape.lanes);
}

static void add_products(struct microkernel *tile, const struct factors *factors, int sum,
                         struct loop_value *left, struct loop_value *right)
{
    struct loop_builder *b = tile->e->b;
    const struct dot_unit *unit = tile->shape.unit;
    struct loop_value *value = loop_get(b, tile->sums[sum]);
    loop_set(b, tile->sums[sum],
             unit ? loop_dot(b, unit, value, left, right, factors->right_offset)
                  : loop_multiply_add(b, left, right, value));
}

static void keep_in_order(struct loop_builder *b, struct loop_value **values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i] &&
            values[i]->type.lanes * dtype_bytes(values[i]->type.element) == b->target->vector_bytes)
            values[i] = loop_in_order(b, values[i]);
}

/* A step with all the rows in registers, and the vectors passing through one. */
static void emit_step_by_vectors(struct microkernel *tile, const struct factors *factors,
                                 const struct index *step, int set, struct loop_value *const *left)
{
    int rows = register_rows(tile->shape), vectors = tile->shape.vectors;
    struct loop_value *right[MOST_TILE_SUMS] = {0};
    int together = loads_together(tile->e->target, tile->shape) && rows > 1 ? vectors : 0;
    for (int vector = 0; vector < together; vector++)
        right[vector] = factors->right(factors, vector, step);
    keep_in_order(tile->e->b, right, together);
    for (int vector = 0; vector < vectors; vector++) {
        if (!right[vector])
            right[vector] = factors->right(factors, vector, step);
        for (int row = 0; row < rows; row++)
            if (left[row])
                add_products(tile, factors, (set * rows + row) * vectors + vector, left[row],
                             right[vector]);
    }
}

/* Two sums at a time, so that neither waits for its product. */
static void emit_step_in_twos(struct microkernel *tile, const struct factors *factors,
                              const struct index *step)
{
    struct loop_builder *b = tile->e->b;
    struct loop_value *right[MOST_TILE_SUMS] = {0}, *x[2], *y[2], *sums[2];
    int waiting = -1;
    for (int row = 0; row < tile->shape.rows; row++) {
        struct loop_value *left = left_of(tile, factors, row, step);
        for (int vector = 0; left && vector < tile->shape.vectors; vector++) {
            if (!right[vector])
                right[vector] = factors->right(factors, vector, step);
            int sum = row * tile->shape.vectors + vector, lane = waiting >= 0;
            x[lane] = left;
            y[lane] = right[vector];
            if (lane == 0) {
                waiting = sum;
                continue;
            }
            sums[0] = loop_get(b, tile->sums[waiting]);
            sums[1] = loop_get(b, tile->sums[sum]);
            struct loop_value *lefts = loop_from_lanes(b, x, 2), *rights = loop_from_lanes(b, y, 2);
            struct loop_value *both =
                loop_multiply_add(b, lefts, rights, loop_from_lanes(b, sums, 2));
            loop_set(b, tile->sums[waiting], loop_extract(b, both, 0));
            loop_set(b, tile->sums[sum], loop_extract(b, both, 1));
            waiting = -1;
        }
    }
    if (waiting >= 0)
        add_products(tile, factors, waiting, x[0], y[0]);
}

/* LLVM would begin the products of all the steps at once, and spill them while they wait. */
static void end_spread_step(struct microkernel *tile, int set)
{
    struct loop_builder *b = tile->e->b;
    int count = tile->shape.rows * tile->shape.vectors;
    for (int i = set * count; i < (set + 1) * count; i++)
        loop_set(b, tile->sums[i], loop_in_order(b, loop_get(b, tile->sums[i])));
}

static void emit_step(struct microkernel *tile, const struct factors *factors,
                      const struct index *step, int set)
{
    int rows = register_rows(tile->shape), vectors = tile->shape.vectors;
    struct loop_value *right[MOST_TILE_SUMS] = {0};
    if (tile->shape.type == DTYPE_F32 && tile->shape.lanes == 1 &&
        target_fuses_slowly(tile->e->target)) {
        emit_step_in_twos(tile, factors, step);
        return;
    }
    if (rows_in_register(tile->shape.unit) > 1) {
        struct loop_value *pairs[MOST_TILE_SUMS] = {0};
        for (int row = 0; row < rows; row++)
            pairs[row] = left_of(tile, factors, row, step);
        emit_step_by_vectors(tile, factors, step, set, pairs);
        return;
    }
    for (int row = 0; row < rows; row++) {
        struct loop_value *left = left_of(tile, factors, row, step);
        for (int vector = 0; left && vector < vectors; vector++) {
            if (!right[vector])
                right[vector] = factors->right(factors, vector, step);
            add_products(tile, factors, (set * rows + row) * vectors + vector, left, right[vector]);
        }
    }
    if (tile->shape.unit && tile->shape.unit->spread)
        end_spread_step(tile, set);
}

/* One load brings a row's terms for all these steps, and each step names its lane. */
static void emit_steps_by_lanes(struct microkernel *tile, const struct factors *factors,
                                const struct index *first)
{
    struct tile_shape shape = tile->shape;
    struct loop_value *terms[MOST_TILE_SUMS] = {0}, *left[MOST_TILE_SUMS] = {0};
    for (int row = 0; row < shape.rows; row++)
        if (takes_part(tile, factors, row))
            terms[row] = left_range(tile, factors, row, first, 0, STEPS_IN_REGISTER * shape.group);
    for (int i = 0; i < STEPS_IN_REGISTER; i++) {
        for (int row = 0; row < shape.rows; row++)
            if (terms[row])
                left[row] = loop_lane_range(tile->e->b, terms[row], i * shape.group, shape.group);
        emit_step_by_vectors(tile, factors, index_affine(tile->e->ix, first, 1, i), i % tile->sets,
                             left);
    }
}

static bool goes_by_lanes(const struct microkernel *tile, const struct factors *factors)
{
    return takes_lanes(tile->e->target, tile->shape) && factors->left_terms &&
           !prefers_small_code(tile->e, tile->shape.type);
}

static void emit_round(struct microkernel *tile, const struct factors *factors,
                       const struct index *first, int unroll)
{
    if (unroll == STEPS_IN_REGISTER && goes_by_lanes(tile, factors)) {
        emit_steps_by_lanes(tile, factors, first);
        return;
    }
    for (int i = 0; i < unroll; i++)
        emit_step(tile, factors, index_affine(tile->e->ix, first, 1, i), i % tile->sets);
}

/* It leaves no steps over, which would be more code. */
int unroll_in_flash(struct tile_shape shape, int64_t most_unroll, int64_t steps)
{
    /* Sums in the integer registers leave none for a loop's counter. */
    int64_t unroll = shape.unit ? FLASH_MOST_UNROLL
                                : clamp64(FLASH_LOOP_PRODUCTS / (shape.rows * shape.vectors), 1,
                                          FLASH_MOST_UNROLL);
    if (most_unroll > 0)
        unroll = min64(unroll, most_unroll);
    while (steps % unroll != 0)
        unroll--;
    return (int)unroll;
}

static int choose_unroll(const struct microkernel *tile, const struct factors *factors,
                         int64_t steps)
{
    if (prefers_small_code(tile->e, tile->shape.type))
        return 1;
    if (tile->e->target->is_microcontroller)
        return unroll_in_flash(tile->shape, factors->most_unroll, steps);
    if (goes_by_lanes(tile, factors) && steps >= STEPS_IN_REGISTER)
        return STEPS_IN_REGISTER;
    if (tile->sets > 1)
        return tile->sets;
    /* Large tiles need less of it, and leftover steps would only add code. */
    int unroll =
        tile->shape.rows * tile->shape.vectors > LARGE_TILE_SUMS ? LEAST_UNROLL : MOST_UNROLL;
    if (factors->most_unroll > 0)
        unroll = (int)min64(unroll, factors->most_unroll);
    while (steps % unroll != 0 && unroll > LEAST_UNROLL)
        unroll--;
    return unroll;
}

const struct index *prefetch_pace(struct indexer *ix, int64_t step_bytes, const struct index *tiles)
{
    struct loop_value *dividend = index_value(ix, index_affine(ix, tiles, 1, step_bytes - 1));
    return index_variable(ix, loop_binary(ix->b, LOOP_DIV, dividend, index_value(ix, tiles)), 1,
                          step_bytes);
}

static void emit_prefetch(struct indexer *ix, const struct factors *factors,
                          const struct index *round, int64_t first_step, int unroll)
{
    int64_t bytes = (int64_t)ceil(factors->prefetch_bytes * unroll);
    if (factors->prefetch_pace) {
        const struct index *pace = factors->prefetch_pace;
        int64_t lines = ceil_div(bytes, CACHE_LINE_BYTES);
        const struct index *first =
            index_product(ix, index_affine(ix, round, unroll, first_step), pace);
        const struct index *gap =
            index_divide(ix, index_affine(ix, pace, unroll, 0), lines).quotient;
        for (int64_t line = 0; line < lines; line++)
            access_prefetch(ix, factors->prefetch, DTYPE_U8, index_scale_add(ix, gap, line, first));
        return;
    }
    int64_t start = (int64_t)(factors->prefetch_bytes * (double)first_step);
    for (int64_t done = 0; done < bytes; done += CACHE_LINE_BYTES)
        access_prefetch(ix, factors->prefetch, DTYPE_U8,
                        index_affine(ix, round, bytes, start + done));
}

static void emit_rounds(struct microkernel *tile, const struct factors *factors, int64_t first_step,
                        const struct index *rounds, int unroll)
{
    struct indexer *ix = tile->e->ix;
    int64_t part =
        tile->totals ? min64(ceil_div(tile->part_steps, unroll), rounds->high) : rounds->high;
    struct index_blocks parts = {.range = {index_constant(ix, 0), rounds}};
    if (part < rounds->high)
        parts = index_blocks_begin(ix, parts.range, part);
    struct index_loop loop = index_loop_between(ix, parts.range.begin, parts.range.end);
    if (factors->prefetch)
        emit_prefetch(ix, factors, loop.counter, first_step, unroll);
    emit_round(tile, factors, index_affine(ix, loop.counter, unroll, first_step), unroll);
    index_loop_end(ix, loop);
    if (tile->totals)
        end_steps(tile, part * unroll);
    index_loop_end(ix, parts.loop);
}

void microkernel_run_to(struct microkernel *tile, const struct factors *factors,
                        const struct index *steps)
{
    struct indexer *ix = tile->e->ix;
    int unroll = choose_unroll(tile, factors, steps->high);
    const struct index *rounds = index_divide(ix, steps, unroll).quotient;
    if (rounds->high > 0)
        emit_rounds(tile, factors, 0, rounds, unroll);
    if (unroll == 1)
        return;
    struct index_loop rest = index_loop_between(ix, index_affine(ix, rounds, unroll, 0), steps);
    emit_step(tile, factors, rest.counter, 0);
    index_loop_end(ix, rest);
}

void microkernel_run(struct microkernel *tile, const struct factors *factors, int64_t first_step,
                     int64_t steps)
{
    struct indexer *ix = tile->e->ix;
    int unroll = choose_unroll(tile, factors, steps);
    if (steps >= unroll)
        emit_rounds(tile, factors, first_step, index_constant(ix, steps / unroll), unroll);
    for (int64_t i = steps - steps % unroll; i < steps; i++)
        emit_step(tile, factors, index_constant(ix, first_step + i), (int)(i % tile->sets));
    if (tile->totals && steps < unroll)
        end_steps(tile, steps);
}

/* The sums of neighbouring lanes, of x and then of y. */
static struct loop_value *add_neighbours(struct loop_builder *b, struct loop_value *x,
                                         struct loop_value *y)
{
    int lanes = x->type.lanes, even[MAX_LANES], odd[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++) {
        even[lane] = 2 * lane;
        odd[lane] = 2 * lane + 1;
    }
    struct loop_value *firsts = loop_shuffle(b, x, y, even, lanes);
    return loop_binary(b, LOOP_ADD, firsts, loop_shuffle(b, x, y, odd, lanes));
}

/* From registers of two rows by two columns, to one row after another. */
static struct tile_sums without_pairs(struct loop_builder *b, struct tile_shape shape,
                                      const struct tile_sums *pairs)
{
    struct tile_sums sums = {0};
    int halves = shape.rows * shape.vectors;
    for (int first = 0; first < halves; first += 2) {
        struct loop_value *sources[2];
        int order[4];
        for (int i = 0; i < 2; i++) {
            int half = (int)min64(first + i, halves - 1), row = half / shape.vectors;
            sources[i] = pairs->vectors[row / 2 * shape.vectors + half % shape.vectors];
            for (int column = 0; column < 2; column++)
                order[2 * i + column] = 4 * i + row % 2 * 2 + column;
        }
        sums.vectors[first / 2] = loop_shuffle(b, sources[0], sources[1], order, 4);
    }
    return sums;
}

struct tile_sums microkernel_end(const struct microkernel *tile)
{
    struct loop_builder *b = tile->e->b;
    struct tile_sums sums = {0};
    int count = register_rows(tile->shape) * tile->shape.vectors;
    assert(count > 0);
    for (int i = 0; i < count; i++) {
        sums.vectors[i] = whole_sum(tile, i);
        for (int set = 1; set < tile->sets; set++)
            sums.vectors[i] =
                loop_binary(b, LOOP_ADD, sums.vectors[i], whole_sum(tile, set * count + i));
    }
    for (int group = lanes_of_sum(tile->shape); group > 1; group /= 2) {
        for (int i = 0; i < count; i += 2)
            sums.vectors[i / 2] =
                add_neighbours(b, sums.vectors[i], sums.vectors[min64(i + 1, count - 1)]);
        count = (count + 1) / 2;
    }
    return rows_in_register(tile->shape.unit) > 1 ? without_pairs(b, tile->shape, &sums) : sums;
}

struct loop_value *tile_sums_range(struct loop_builder *b, const struct tile_sums *sums, int first,
                                   int count)
{
    int lanes = sums->vectors[0]->type.lanes, order[MAX_LANES] = {0};
    for (int lane = 0; lane < count; lane++)
        order[lane] = first % lanes + lane;
    return loop_shuffle(b, sums->vectors[first / lanes], sums->vectors[(first + count - 1) / lanes],
                        order, count);
}
