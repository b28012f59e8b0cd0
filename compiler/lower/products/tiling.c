#include "lower/products/tiling.h"

#include "lower/emit/extent.h"
#include "lower/emit/thread_split.h"
#include "passes/memory/band_form.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

/* Tiles that part their code. */
struct tile_series {
    int64_t start, first_tile, tiles;
    int rows;
};

struct tiling tiling_of(const struct emitter *e, const struct hlo_node *anchor, int first_own)
{
    struct tiling tiling = {.anchor = anchor,
                            .axis_count = hlo_rank(anchor) - 1,
                            .first_own = first_own,
                            .first_tileable =
                                e->coverage == COVERS_ROW ? row_axis(anchor) + 1 : first_own,
                            .last = tiled_axis(anchor, first_own)};
    for (int axis = 0; axis < tiling.axis_count; axis++) {
        struct window_axis plain = {anchor->dims.at[axis], 1, 1, 1, 1, 0, 0};
        tiling.windows[axis] = anchor->op == HLO_DOT ? plain : hlo_window_axis(anchor, axis);
        tiling.is_limited[axis] = anchor->dims.at[axis] > 1 && is_limited(e, anchor, axis);
    }
    tiling.first = tiling.last;
    tiling.length = anchor->dims.at[tiling.last];
    return tiling;
}

bool tiling_extend(struct tiling *tiling)
{
    int axis = tiling->first - 1;
    if (axis < tiling->first_tileable || window_is_padded(tiling->windows[axis]) ||
        window_is_padded(tiling->windows[tiling->last]) || tiling->is_limited[tiling->first])
        return false;
    tiling->first = axis;
    tiling->length *= tiling->anchor->dims.at[axis];
    return true;
}

bool tiling_is_padded(const struct tiling *tiling)
{
    for (int axis = 0; axis < tiling->axis_count; axis++)
        if (window_is_padded(tiling->windows[axis]))
            return true;
    return false;
}

void tiling_absorb_padding(struct tiling *tiling)
{
    for (int axis = 0; axis < tiling->axis_count; axis++) {
        struct window_axis *window = &tiling->windows[axis];
        window->input += window->low + window->high;
        window->low = window->high = 0;
    }
}

struct tile_counts tiling_counts(const struct tiling *tiling, int most_rows)
{
    int64_t tiles = ceil_div(tiling->length, most_rows), wide = tiling->length % tiles;
    return (struct tile_counts){(int)(tiling->length / tiles), tiles - wide, wide};
}

int64_t tiling_repeats(const struct tiling *tiling)
{
    return dims_product(dims_slice(tiling->anchor->dims, tiling->first_own, tiling->first));
}

int64_t tiling_total(const struct tiling *tiling, int most_rows)
{
    return ceil_div(tiling->length, most_rows) * tiling_repeats(tiling);
}

/* The series after `previous`, which has no tiles at the end. */
static struct tile_series next_series(const struct tiling *tiling, struct tile_counts counts,
                                      struct tile_series previous)
{
    struct tile_series next = {.start = previous.start + previous.tiles * previous.rows,
                               .first_tile = previous.first_tile + previous.tiles};
    bool is_wide = next.first_tile < counts.wide;
    next.rows = counts.narrow_rows + is_wide;
    next.tiles = counts.wide + (is_wide ? 0 : counts.narrow) - next.first_tile;

    struct window_axis window = tiling->windows[tiling->last];
    if (next.tiles == 0 || !window_is_padded(window))
        return next;
    int64_t inner_end =
        floor_div(window.input + window.low - dilated_size(window.taps, window.dilation),
                  window.stride) +
        1;
    bool starts_inside = next.start * window.stride >= window.low;
    next.tiles = starts_inside ? clamp64((inner_end - next.start) / next.rows, 1, next.tiles) : 1;
    return next;
}

int64_t tiling_variants(const struct tiling *tiling, int most_rows)
{
    enum { COUNTLESS = 1000 }; /* far more than any caller accepts */
    struct tile_counts counts = tiling_counts(tiling, most_rows);
    int64_t variants = 0;
    for (struct tile_series at = next_series(tiling, counts, (struct tile_series){0});
         at.tiles > 0 && variants < COUNTLESS; at = next_series(tiling, counts, at))
        variants++;
    return variants;
}

struct position tile_position(struct indexer *ix, const struct tiling *tiling,
                              const struct tile *tile, const struct index *row)
{
    struct dims sizes = dims_slice(tiling->anchor->dims, tiling->first, tiling->last + 1);
    struct position position = tile->positions[0],
                    tiled = position_unflatten(ix, index_add(ix, tile->start, row), sizes);
    for (int i = 0; i < tiled.rank; i++)
        position.at[tiling->first + i] = tiled.at[i];
    return position;
}

/* How many positions of the tiled axes are needed. */
static const struct index *needed_length(struct emitter *e, const struct tiling *tiling)
{
    if (!tiling->is_limited[tiling->first])
        return index_constant(e->ix, tiling->length);
    return index_affine(e->ix, extent_of(e, tiling->anchor, tiling->first),
                        tiling->length / tiling->anchor->dims.at[tiling->first], 0);
}

const struct index *tiling_needed(struct emitter *e, const struct tiling *tiling, int most_rows)
{
    if (!has_limited_axis(e, tiling->anchor, tiling->first_own, tiling->first + 1))
        return NULL;
    struct tile_counts counts = tiling_counts(tiling, most_rows);
    const struct index *tiles =
        index_steps(e->ix, needed_length(e, tiling), counts.narrow_rows + (counts.wide > 0),
                    counts.narrow + counts.wide);
    for (int axis = tiling->first_own; axis < tiling->first; axis++)
        tiles = index_product(e->ix, tiles, extent_of(e, tiling->anchor, axis));
    return index_clamp(e->ix, tiles, 1, tiles->high);
}

/* With a third and two thirds of the rows, a sixth of a tile is idle on average. */
struct dims short_tile_rows(const struct emitter *e, int rows)
{
    struct dims kinds = {0};
    if (e->request->options->small_code || e->target->is_microcontroller)
        return kinds;
    if (rows >= 3)
        dims_push(&kinds, rows / 3);
    if (rows >= 2)
        dims_push(&kinds, (2 * rows + 1) / 3);
    return kinds;
}

/* The walk along the tiled axes. */
struct tile_walk {
    struct emitter *e;
    const struct tiling *tiling;
    struct tile_counts counts;
    struct position base;
    tile_body *body;
    const void *context;

    const struct index *length, *tiles; /* that are needed */
    const struct index *first_number;
    /* So many tiles have their usual rows, and they end there. One more may be short. */
    const struct index *usual_tiles, *usual_end;
    struct dims short_rows;
    int64_t first_inner, last_inner; /* the starts of the tiles that meet no padding */
};

static bool is_inner(const struct tiling *tiling, struct tile_series series)
{
    struct window_axis window = tiling->windows[tiling->last];
    int64_t first = series.start * window.stride - window.low;
    int64_t end =
        first + (series.rows - 1) * window.stride + dilated_size(window.taps, window.dilation);
    return !window_is_padded(window) || (first >= 0 && end <= window.input);
}

static void count_needed_tiles(struct tile_walk *walk)
{
    struct indexer *ix = walk->e->ix;
    const struct tiling *tiling = walk->tiling;
    int64_t all = walk->counts.narrow + walk->counts.wide;
    walk->tiles = walk->usual_tiles = index_constant(ix, all);
    if (!tiling->is_limited[tiling->first])
        return;
    walk->length = needed_length(walk->e, tiling);
    walk->tiles = walk->usual_tiles = walk->usual_end = index_constant(ix, 0);
    walk->first_inner = tiling->length;
    struct dims kinds = short_tile_rows(walk->e, walk->counts.narrow_rows);
    for (struct tile_series at = next_series(tiling, walk->counts, (struct tile_series){0});
         at.tiles > 0; at = next_series(tiling, walk->counts, at)) {
        const struct index *left = index_affine(ix, walk->length, 1, -at.start);
        const struct index *needed = index_steps(ix, left, at.rows, at.tiles), *usual = needed;
        if (kinds.count > 0 && is_inner(tiling, at)) {
            usual = index_steps(ix, index_affine(ix, left, 1, -kinds.at[kinds.count - 1]), at.rows,
                                at.tiles);
            walk->short_rows = kinds;
            walk->first_inner = min64(walk->first_inner, at.start);
            walk->last_inner = at.start + (at.tiles - 1) * at.rows;
        }
        walk->tiles = index_add(ix, walk->tiles, needed);
        walk->usual_tiles = index_add(ix, walk->usual_tiles, usual);
        walk->usual_end = index_scale_add(ix, usual, at.rows, walk->usual_end);
    }
}

static void visit_tile(const struct tile_walk *walk, const struct index *number,
                       const struct index *start, int rows)
{
    struct indexer *ix = walk->e->ix;
    struct tile *tile = ARENA_NEW(ix->b->arena, struct tile);
    tile->rows = rows;
    tile->number = index_add(ix, walk->first_number, number);
    tile->start = start;
    tile->positions[0] = walk->base;
    for (int row = 0; row < rows; row++)
        tile->positions[row] = tile_position(ix, walk->tiling, tile, index_constant(ix, row));
    walk->body(walk->e, tile, walk->context);
}

static void emit_usual_tiles(const struct tile_walk *walk, struct index_range part)
{
    struct indexer *ix = walk->e->ix;
    part.end = index_min(ix, part.end, walk->usual_tiles);
    for (struct tile_series at = next_series(walk->tiling, walk->counts, (struct tile_series){0});
         at.tiles > 0; at = next_series(walk->tiling, walk->counts, at)) {
        const struct index *begin =
            index_clamp(ix, index_affine(ix, part.begin, 1, -at.first_tile), 0, at.tiles);
        const struct index *end =
            index_clamp(ix, index_affine(ix, part.end, 1, -at.first_tile), 0, at.tiles);
        struct index_loop loop = index_loop_between(ix, begin, end);
        visit_tile(walk, index_affine(ix, loop.counter, 1, at.first_tile),
                   index_affine(ix, loop.counter, at.rows, at.start), at.rows);
        index_loop_end(ix, loop);
    }
}

static void emit_short_tile(const struct tile_walk *walk, struct index_range part)
{
    struct indexer *ix = walk->e->ix;
    loop_if(ix->b, index_is_less(ix, index_max(ix, part.begin, walk->usual_tiles), part.end));
    const struct index *start =
        index_variable(ix, index_value(ix, walk->usual_end), walk->first_inner, walk->last_inner);
    const struct index *rest = index_scale_add(ix, start, -1, walk->length);
    for (int i = 0; i < walk->short_rows.count; i++) {
        bool is_last = i == walk->short_rows.count - 1;
        if (!is_last)
            loop_if(ix->b, index_is_less(ix, rest, index_constant(ix, walk->short_rows.at[i] + 1)));
        visit_tile(walk, walk->usual_tiles, start, (int)walk->short_rows.at[i]);
        if (!is_last)
            loop_else(ix->b);
    }
    for (int i = 0; i < walk->short_rows.count; i++)
        loop_end(ix->b);
}

static int axis_to_split(const struct tile_walk *walk)
{
    const struct tiling *tiling = walk->tiling;
    int64_t rounds[MAX_RANK];
    for (int axis = tiling->first_own; axis <= tiling->first; axis++)
        rounds[axis] =
            expected_rounds(axis < tiling->first ? tiling->anchor->dims.at[axis]
                                                 : walk->counts.narrow + walk->counts.wide,
                            tiling->is_limited[axis]);
    return tiling->first_own + choose_split_loop(walk->e, rounds + tiling->first_own,
                                                 tiling->first - tiling->first_own + 1);
}

void emit_tiles(struct emitter *e, const struct tiling *tiling, int most_rows,
                const struct position *outer, bool is_split, tile_body *body, const void *context)
{
    struct indexer *ix = e->ix;
    struct tile_walk walk = {e,      tiling, tiling_counts(tiling, most_rows),
                             *outer, body,   .context = context};
    int split = is_split ? axis_to_split(&walk) : -1;
    count_needed_tiles(&walk);

    walk.base.rank = tiling->axis_count + 1;
    struct index_loop loops[MAX_RANK] = {0};
    const struct index *repeat = index_constant(ix, 0);
    for (int axis = tiling->first; axis < walk.base.rank; axis++)
        walk.base.at[axis] = repeat;
    for (int axis = tiling->first_own; axis < tiling->first; axis++) {
        repeat = index_product(ix, repeat, extent_of(e, tiling->anchor, axis));
        loops[axis] = axis_loop_begin(e, tiling->anchor, axis, axis == split);
        walk.base.at[axis] = loops[axis].counter;
        repeat = index_add(ix, repeat, loops[axis].counter);
    }
    walk.first_number = index_product(ix, repeat, walk.tiles);

    struct index_range part = thread_part(e, walk.tiles, split == tiling->first);
    emit_usual_tiles(&walk, part);
    if (walk.short_rows.count > 0)
        emit_short_tile(&walk, part);
    for (int axis = tiling->first - 1; axis >= 0; axis--)
        index_loop_end(ix, loops[axis]);
}

const struct index *tap_source(struct indexer *ix, struct window_axis window,
                               const struct index *position, const struct index *tap)
{
    return index_scale_add(ix, tap, window.dilation,
                           index_affine(ix, position, window.stride, -window.low));
}

bool tap_is_inside(struct window_axis window, const struct index *position, int64_t tap)
{
    /* A tile near the padding has a constant position; any other is wholly inside. */
    int64_t source = position->constant * window.stride + tap * window.dilation - window.low;
    return position->term_count > 0 || (source >= 0 && source < window.input);
}

struct index_loop tap_loop_begin(struct indexer *ix, struct window_axis window,
                                 const struct index *position)
{
    if (!window_is_padded(window))
        return index_loop_begin(ix, window.taps);
    /* The first tap at or after each end of the input. */
    const struct index *bounds[2];
    for (int end = 0; end < 2; end++) {
        const struct index *distance = index_affine(
            ix, position, -window.stride, end * window.input + window.low + window.dilation - 1);
        bounds[end] =
            index_clamp(ix, index_divide(ix, distance, window.dilation).quotient, 0, window.taps);
    }
    return index_loop_between(ix, bounds[0], bounds[1]);
}
