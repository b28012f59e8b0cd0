/* The kernel for Fourier transforms. It reads a signal for each lane into scratch memory,
 * transforms them there, and writes them out, so the tensors are passed over once. With one lane,
 * it works in the result itself. */
#include "lower/kernels/generators.h"

#include "loop/cost.h"
#include "lower/emit/extent.h"
#include "lower/emit/thread_split.h"
#include "lower/kernels/fft_work.h"
#include "passes/fft_rules.h"

enum {
    SEGMENT_BYTES = 16, /* shuffles are cheapest within such a part of a register */
    /* Without gaps, points that are a large power of two apart compete for one set of the cache. */
    GAP_PERIOD = 64,
};

/* The transforms that are computed together. */
struct fft_group {
    struct fft_work work;
    struct fft_lanes lanes;
    struct position first; /* of the first lane's signal */
    bool transposes;       /* the tensor is read or written in vectors along each signal */
};

/* Pairs the rows that are `distance` apart, and exchanges blocks of that many lanes between them.
 */
static void exchange_blocks(struct loop_builder *b, struct loop_value **rows, int count,
                            int distance)
{
    int low[MAX_LANES], high[MAX_LANES];
    for (int lane = 0; lane < count; lane++) {
        low[lane] = lane & distance ? count + lane - distance : lane;
        high[lane] = low[lane] + distance;
    }
    for (int row = 0; row < count; row++)
        if (!(row & distance)) {
            struct loop_value *x = rows[row], *y = rows[row + distance];
            rows[row] = loop_shuffle(b, x, y, low, count);
            rows[row + distance] = loop_shuffle(b, x, y, high, count);
        }
}

/* Among each `width` rows, interleaves each of the first half with one of the second, within each
 * `width` lanes. */
static void interleave_rows(struct loop_builder *b, struct loop_value **rows, int count, int width)
{
    struct loop_value *mixed[MAX_LANES];
    for (int row = 0; row < count; row++) {
        int order[MAX_LANES], from = row - row % width + row % width / 2;
        for (int lane = 0; lane < count; lane++)
            order[lane] =
                lane % 2 * count + lane - lane % width + lane % width / 2 + row % 2 * width / 2;
        mixed[row] = loop_shuffle(b, rows[from], rows[from + width / 2], order, count);
    }
    for (int row = 0; row < count; row++)
        rows[row] = mixed[row];
}

/* Of a square whose side is a power of two. */
static void transpose(struct emitter *e, struct loop_value **rows, int count)
{
    struct loop_builder *b = e->b;
    int width = (int)min64(count, SEGMENT_BYTES / dtype_bytes(e->root->type));
    for (int done = 1; done < width; done *= 2)
        interleave_rows(b, rows, count, width);
    for (int distance = width; distance < count; distance *= 2)
        exchange_blocks(b, rows, count, distance);
}

/* `lanes` counts from the group's first. */
static struct position position_in(const struct fft_group *group, const struct index *lanes,
                                   const struct index *element)
{
    struct emitter *e = group->work.e;
    struct position position = group->first;
    if (group->lanes.axis >= 0)
        position.at[group->lanes.axis] = index_add(e->ix, position.at[group->lanes.axis], lanes);
    position.at[e->root->attrs->axis] = element;
    return position;
}

static struct position across_lanes(const struct fft_group *group, const struct index *element)
{
    return position_in(group, index_ramp(group->work.e->ix, group->lanes.count), element);
}

static struct position along_signal(const struct fft_group *group, int lane,
                                    const struct index *first, int count)
{
    struct indexer *ix = group->work.e->ix;
    return position_in(group, index_constant(ix, lane),
                       index_add(ix, first, index_ramp(ix, count)));
}

/* It handles `count` elements of every signal, from `first` on. */
typedef void block_body(const struct fft_group *group, const struct index *part,
                        const struct index *first, int count);

static void for_blocks(const struct fft_group *group, const struct index *part, int64_t begin,
                       int64_t end, block_body *body)
{
    struct emitter *e = group->work.e;
    int width = fft_form_of(e->root) == FFT_COMPLEX ? 1 : 2; /* so the part of each is fixed */
    width = group->transposes ? group->lanes.count : width;
    int64_t whole = (end - begin) / width, rest = (end - begin) % width;
    if (whole > 0) {
        struct index_loop loop = index_loop_begin(e->ix, whole);
        body(group, part, index_affine(e->ix, loop.counter, width, begin), width);
        index_loop_end(e->ix, loop);
    }
    if (rest > 0)
        body(group, part, index_constant(e->ix, end - rest), (int)rest);
}

/* `part` is the operand's number. */
static void put_element(const struct fft_work *work, const struct index *part,
                        const struct index *element, struct loop_value *value)
{
    struct index_division place = {element, part};
    if (fft_form_of(work->e->root) == FFT_FROM_REAL)
        place = index_divide(work->e->ix, element, 2);
    access_store(work->e->ix, work->memory,
                 fft_offset(work, fft_starting_place(work, place.quotient), place.remainder),
                 value);
}

static void clear_block(const struct fft_group *group, const struct index *part,
                        const struct index *first, int count)
{
    struct emitter *e = group->work.e;
    for (int i = 0; i < count; i++)
        put_element(&group->work, part, index_affine(e->ix, first, 1, i),
                    loop_float(e->b, (struct loop_type){e->root->type, 1}, 0));
}

static void read_block(const struct fft_group *group, const struct index *part,
                       const struct index *first, int count)
{
    struct emitter *e = group->work.e;
    const struct hlo_node *x = e->root->operands[part->constant];
    struct loop_value *values[MAX_LANES] = {0};
    int lanes = group->lanes.count, order[MAX_LANES];
    for (int lane = 0; lane < lanes; lane++)
        order[lane] = (int)min64(lane, count - 1);
    for (int lane = 0; group->transposes && lane < lanes; lane++) {
        struct position position = along_signal(group, lane, first, count);
        struct loop_value *row = emit_at(e, x, &position);
        values[lane] = row->type.lanes == 1 || count == lanes
                           ? loop_splat(e->b, row, lanes)
                           : loop_shuffle(e->b, row, row, order, lanes);
    }
    if (group->transposes)
        transpose(e, values, lanes);
    for (int i = 0; i < count; i++) {
        struct position position = across_lanes(group, index_affine(e->ix, first, 1, i));
        put_element(&group->work, part, position.at[e->root->attrs->axis],
                    group->transposes ? values[i] : emit_at(e, x, &position));
    }
}

static void read_signals(const struct fft_group *group)
{
    const struct fft_work *work = &group->work;
    struct emitter *e = work->e;
    const struct index *zero = index_constant(e->ix, 0), *one = index_constant(e->ix, 1);
    if (fft_form_of(e->root) == FFT_TO_REAL) {
        for_blocks(group, zero, 0, work->length, read_block);
        for_blocks(group, one, 0, work->length, read_block);
        struct position last = across_lanes(group, index_constant(e->ix, work->length));
        put_element(work, one, zero, emit_at(e, e->root->operands[0], &last));
        return;
    }
    struct fft_group padding = *group;
    padding.transposes = false;
    int64_t given = e->root->operands[0]->dims.at[e->root->attrs->axis];
    for (int i = 0; i < e->root->operand_count; i++) {
        for_blocks(group, i ? one : zero, 0, given, read_block);
        for_blocks(&padding, i ? one : zero, given, fft_length(e->root), clear_block);
    }
}

static struct loop_value *get_element(const struct fft_work *work, const struct index *part,
                                      const struct index *element)
{
    struct emitter *e = work->e;
    struct index_division place = {element, part};
    if (fft_form_of(e->root) == FFT_TO_REAL)
        place = index_divide(e->ix, element, 2);
    return access_load(e->ix, work->memory, e->root->type,
                       fft_offset(work, place.quotient, place.remainder));
}

static void write_block(const struct fft_group *group, const struct index *part,
                        const struct index *first, int count)
{
    struct emitter *e = group->work.e;
    int lanes = group->lanes.count;
    const struct index *start =
        index_scale_add(e->ix, part, e->root->dims.at[e->root->attrs->axis] / 2, first);
    struct loop_value *values[MAX_LANES] = {0};
    for (int i = 0; i < (group->transposes ? lanes : count); i++)
        values[i] =
            get_element(&group->work, part, index_affine(e->ix, first, 1, min64(i, count - 1)));
    for (int i = 0; !group->transposes && i < count; i++) {
        struct position position = across_lanes(group, index_affine(e->ix, start, 1, i));
        emit_store(e, &position, values[i]);
    }
    if (group->transposes)
        transpose(e, values, lanes);
    for (int lane = 0; group->transposes && lane < lanes; lane++) {
        struct position position = along_signal(group, lane, start, count);
        emit_store(e, &position, loop_lane_range(e->b, values[lane], 0, count));
    }
}

static void write_signals(struct fft_group group)
{
    struct emitter *e = group.work.e;
    int axis = (int)e->root->attrs->axis, parts = fft_form_of(e->root) == FFT_TO_REAL ? 1 : 2;
    group.transposes = e->request->result.strides.at[axis] == 1;
    struct index_loop loop = index_loop_begin(e->ix, parts);
    for_blocks(&group, loop.counter, 0, e->root->dims.at[axis] / parts, write_block);
    index_loop_end(e->ix, loop);
}

static struct fft_group group_new(struct emitter *e, struct fft_lanes lanes)
{
    struct fft_group group = {fft_plan(e, lanes.count), lanes, {.rank = hlo_rank(e->root)}, false};
    for (int axis = 0; axis < hlo_rank(e->root); axis++)
        group.first.at[axis] = index_constant(e->ix, 0);
    if (lanes.count == 1)
        return group;
    struct fft_work *work = &group.work;
    work->origin = index_ramp(e->ix, lanes.count);
    work->part_step = lanes.count;
    work->point_step = 2 * work->part_step;
    if (!e->target->is_microcontroller && work->length % (4 * (int64_t)GAP_PERIOD) == 0)
        work->gap_period = GAP_PERIOD;
    int64_t points = work->length + 1 + (work->gap_period ? work->length / GAP_PERIOD : 0);
    work->memory = emitter_scratch(e, points * work->point_step * dtype_bytes(e->root->type));
    return group;
}

static void work_in_result(struct fft_group *group)
{
    struct fft_work *work = &group->work;
    struct emitter *e = work->e;
    int64_t stride = e->request->result.strides.at[e->root->attrs->axis];
    bool is_packed = fft_form_of(e->root) == FFT_TO_REAL;
    struct position start = across_lanes(group, index_constant(e->ix, 0));
    work->memory = emitter_result(e);
    work->origin = emit_result_offset(e, &start);
    work->point_step = stride * (is_packed ? 2 : 1);
    work->part_step = stride * (is_packed ? 1 : e->root->dims.at[e->root->attrs->axis] / 2);
}

/* The operands may be any views and expressions, so both ways to read them are tried. */
static double reading_cost(const struct emitter *e, struct fft_lanes lanes, bool transposes)
{
    struct arena arena = {.diag = e->b->arena->diag};
    struct emitter *trial = emitter_new(&arena, e->request);
    struct fft_group group = group_new(trial, lanes);
    group.transposes = transposes;
    read_signals(&group);
    double cost = loop_measure(trial->b).executed;
    arena_free(&arena);
    return cost;
}

void generate_fft(struct emitter *e)
{
    const struct hlo_node *root = e->root;
    int rank = hlo_rank(root), axis = (int)root->attrs->axis;
    struct fft_lanes lanes = e->request->is_frugal
                                 ? (struct fft_lanes){-1, 1}
                                 : fft_lanes_for(e->target, root->type, root->dims, axis);
    struct fft_group group = group_new(e, lanes);
    group.transposes =
        lanes.count > 1 && reading_cost(e, lanes, true) < reading_cost(e, lanes, false);

    const struct index *counts[MAX_RANK];
    int64_t rounds[MAX_RANK];
    for (int i = 0; i < rank; i++) {
        counts[i] = i == axis ? index_constant(e->ix, 1) : extent_of(e, root, i);
        if (i == lanes.axis)
            counts[i] =
                index_steps(e->ix, counts[i], lanes.count, ceil_div(root->dims.at[i], lanes.count));
        rounds[i] = expected_rounds(counts[i]->high, counts[i]->term_count > 0);
    }
    int split = choose_split_loop(e, rounds, rank);
    struct index_loop loops[MAX_RANK] = {0};
    for (int i = 0; i < rank; i++) {
        loops[i] = thread_part_begin(e, counts[i], i == split);
        group.first.at[i] = loops[i].counter;
        if (i == lanes.axis) /* the last group may repeat some signals, with the same results */
            group.first.at[i] =
                index_clamp(e->ix, index_affine(e->ix, loops[i].counter, lanes.count, 0), 0,
                            root->dims.at[i] - lanes.count);
    }
    if (lanes.count == 1)
        work_in_result(&group);
    read_signals(&group);
    emit_fft_stages(&group.work);
    if (lanes.count > 1)
        write_signals(group);
    for (int i = rank - 1; i >= 0; i--)
        index_loop_end(e->ix, loops[i]);
}
