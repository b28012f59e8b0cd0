#include "lower/emit/nest.h"

#include "loop/cost.h"
#include "lower/emit/extent.h"
#include "lower/emit/thread_split.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

#include <math.h>

enum {
    MOST_CHOICES = 24, /* each is written out to be measured, which takes compile time */
    /* What one more instruction in the code must save in each call. With -Os, size all but decides.
     */
    SIZE_COST = 4,
    SMALL_CODE_SIZE_COST = 1000,
    MODEST_UNROLL = 2, /* vectors in a round, to halve the loop's own instructions */
    WIDEST_UNROLL = 8, /* for an inline reduction, whose sums each wait for their last step */
};

/* The axes from `first` to `last` count as one, which is innermost and spread over the lanes. */
struct vectorization {
    int first, last, lanes;
};

struct vectorizations {
    struct vectorization at[MOST_CHOICES];
    int count;
};

struct nest_walk {
    const struct nest *nest;
    struct vectorization choice;
    struct position position;
};

void emit_split_vector_loop(struct emitter *e, int64_t length, const struct index *end, int lanes,
                            bool is_split, vector_body *body, const void *context)
{
    if (length >= lanes) {
        struct index_loop loop =
            thread_part_begin(e, index_steps(e->ix, end, lanes, length / lanes), is_split);
        body(e, index_scale_add(e->ix, loop.counter, lanes, index_ramp(e->ix, lanes)), context);
        index_loop_end(e->ix, loop);
    }
    int rest = (int)(length % lanes);
    if (rest > 0) {
        const struct index *left = index_affine(e->ix, end, 1, rest - length);
        struct index_loop once = thread_part_begin(e, index_clamp(e->ix, left, 0, 1), is_split);
        body(e, index_affine(e->ix, index_ramp(e->ix, rest), 1, length - rest), context);
        index_loop_end(e->ix, once);
    }
}

void emit_vector_loop(struct emitter *e, int64_t length, int lanes, vector_body *body,
                      const void *context)
{
    emit_split_vector_loop(e, length, index_constant(e->ix, length), lanes, false, body, context);
}

void emit_vector_loop_to(struct emitter *e, int64_t length, const struct index *end, int lanes,
                         vector_body *body, const void *context)
{
    emit_split_vector_loop(e, length, end, lanes, false, body, context);
}

void emit_exact_loop(struct emitter *e, struct index_range range, int lanes, vector_body *body,
                     const void *context)
{
    struct indexer *ix = e->ix;
    const struct index *length = index_scale_add(ix, range.begin, -1, range.end);
    length = index_clamp(ix, length, 0, length->high);
    lanes = (int)clamp64(length->high, 1, lanes);
    struct index_division vectors = index_divide(ix, length, lanes);
    struct index_loop loop = index_loop_between(ix, index_constant(ix, 0), vectors.quotient);
    const struct index *first = index_scale_add(ix, loop.counter, lanes, range.begin);
    body(e, index_add(ix, first, index_ramp(ix, lanes)), context);
    index_loop_end(ix, loop);
    if (vectors.remainder->high == 0)
        return;
    loop = index_loop_between(ix, index_scale_add(ix, vectors.quotient, lanes, range.begin),
                              range.end);
    body(e, loop.counter, context);
    index_loop_end(ix, loop);
}

static bool stops_early(const struct emitter *e, const struct nest *nest, int axis)
{
    return nest->node && axis < nest->sizes.count && nest->sizes.at[axis] > 1 &&
           is_limited(e, nest->node, axis);
}

/* How many of the box's positions along an axis are needed. */
static const struct index *needed_size(struct emitter *e, const struct nest *nest, int axis)
{
    if (!stops_early(e, nest, axis))
        return index_constant(e->ix, nest->sizes.at[axis]);
    int64_t origin = axis < nest->origin.count ? nest->origin.at[axis] : 0;
    return index_clamp(e->ix, index_affine(e->ix, extent_of(e, nest->node, axis), 1, -origin), 0,
                       nest->sizes.at[axis]);
}

static struct dims merged_sizes(const struct nest *nest, struct vectorization choice)
{
    return dims_slice(nest->sizes, choice.first, choice.last + 1);
}

static bool is_merged(struct vectorization choice, int axis)
{
    return axis >= choice.first && axis <= choice.last;
}

static void visit(struct emitter *e, const struct index *indices, const void *context)
{
    const struct nest_walk *walk = context;
    const struct nest *nest = walk->nest;
    struct position position = walk->position;
    struct position merged = position_unflatten(e->ix, indices, merged_sizes(nest, walk->choice));
    struct index_loop loops[MAX_RANK] = {0};
    for (int axis = 0; axis < position.rank; axis++) {
        if (is_merged(walk->choice, axis)) {
            position.at[axis] = merged.at[axis - walk->choice.first];
        } else if (dims_find(nest->inner_axes, axis) >= 0) {
            loops[axis] =
                index_loop_between(e->ix, index_constant(e->ix, 0), needed_size(e, nest, axis));
            position.at[axis] = loops[axis].counter;
        }
        if (axis < nest->origin.count)
            position.at[axis] = index_affine(e->ix, position.at[axis], 1, nest->origin.at[axis]);
    }
    nest->body(e, &position, nest->context);
    for (int axis = position.rank - 1; axis >= 0; axis--)
        index_loop_end(e->ix, loops[axis]);
}

static void emit_vectorized(struct emitter *e, const struct nest *nest, struct vectorization choice)
{
    int rank = nest->sizes.count;
    int64_t length = dims_product(merged_sizes(nest, choice)), rounds[MAX_RANK + 1];
    const struct index *counts[MAX_RANK], *end = index_constant(e->ix, 1);
    for (int axis = 0; axis < rank; axis++) {
        bool is_outer = !is_merged(choice, axis) && dims_find(nest->inner_axes, axis) < 0;
        const struct index *needed = needed_size(e, nest, axis);
        counts[axis] = is_outer ? needed : index_constant(e->ix, 1);
        rounds[axis] = expected_rounds(counts[axis]->high, counts[axis]->term_count > 0);
        if (is_merged(choice, axis))
            end = index_product(e->ix, end, needed);
    }
    rounds[rank] = expected_rounds(length / choice.lanes, end->term_count > 0);
    int split = choose_split_loop(e, rounds, rank + 1);

    struct nest_walk walk = {nest, choice, {.rank = rank}};
    struct index_loop loops[MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        loops[axis] = thread_part_begin(e, counts[axis], axis == split);
        walk.position.at[axis] = loops[axis].counter;
    }
    emit_split_vector_loop(e, length, end, choice.lanes, split == rank, visit, &walk);
    for (int axis = rank - 1; axis >= 0; axis--)
        index_loop_end(e->ix, loops[axis]);
}

static void propose(struct vectorizations *choices, const struct nest *nest, int first, int last,
                    int64_t lanes)
{
    struct vectorization choice = {first, last, 0};
    choice.lanes = (int)min64(lanes, dims_product(merged_sizes(nest, choice)));
    for (int i = 0; i < choices->count; i++)
        if (choices->at[i].first == first && choices->at[i].last == last &&
            choices->at[i].lanes == choice.lanes)
            return;
    if (lanes <= MAX_LANES && choices->count < MOST_CHOICES)
        choices->at[choices->count++] = choice;
}

static bool has_inner_loops(const struct hlo_graph *body)
{
    for (int i = 0; i < body->nodes.count; i++)
        if (hlo_class_of(body->nodes.at[i]) >= HLO_CLASS_CONTRACTION)
            return true;
    return false;
}

static struct vectorizations list_vectorizations(const struct emitter *e, const struct nest *nest)
{
    struct vectorizations choices = {0};
    int64_t native = native_lanes(e->target, nest->type);
    int last = nest->sizes.count - 1;
    while (last > nest->first_vector_axis && nest->sizes.at[last] == 1)
        last--;
    if (last < nest->first_vector_axis) {
        choices.at[choices.count++] =
            (struct vectorization){nest->sizes.count, nest->sizes.count, 1};
        return choices;
    }

    bool has_reductions = has_inner_loops(e->request->body);
    int64_t inner = 1;
    /* An axis that stops early can only be the outermost of those that count as one. */
    int outermost = last;
    while (outermost > nest->first_vector_axis && !stops_early(e, nest, outermost))
        outermost--;
    for (int first = last; first >= outermost; inner *= nest->sizes.at[first--]) {
        if (first < last && nest->sizes.at[first] == 1)
            continue;
        propose(&choices, nest, first, last, native);
        if (native == 1)
            continue;
        propose(&choices, nest, first, last, min64(MODEST_UNROLL * native, MAX_LANES));
        /* Whole rows in each step make the pattern of the lanes the same in all. */
        propose(&choices, nest, first, last, inner / gcd64(inner, native) * native);
        propose(&choices, nest, first, last, inner * max64(MODEST_UNROLL * native / inner, 1));
        if (has_reductions)
            propose(&choices, nest, first, last, min64(WIDEST_UNROLL * native, MAX_LANES));
    }
    if (has_reductions)
        propose(&choices, nest, last, last, 1);
    /* Across short rows, for when each of their places is computed in its own way. */
    if (last > nest->first_vector_axis && nest->sizes.at[last] < native)
        propose(&choices, nest, last - 1, last - 1, native);
    return choices;
}

static double measure(const struct emitter *e, const struct nest *nest, struct vectorization choice)
{
    struct arena arena = {.diag = e->b->arena->diag};
    struct kernel_request unsplit = *e->request;
    if (unsplit.coverage == COVERS_THREAD_PART)
        unsplit.coverage = COVERS_WHOLE;
    struct emitter *trial = emitter_new(&arena, &unsplit);
    trial->ignores_sizes = true;
    emit_vectorized(trial, nest, choice);
    struct loop_cost cost = loop_measure(trial->b);
    arena_free(&arena);
    return cost.executed +
           cost.size * (e->request->options->small_code ? SMALL_CODE_SIZE_COST : SIZE_COST);
}

void emit_nest(struct emitter *e, const struct nest *nest)
{
    struct vectorizations choices = list_vectorizations(e, nest);
    struct vectorization best = choices.at[0];
    double least = INFINITY;
    for (int i = 0; i < choices.count && choices.count > 1; i++) {
        double cost = measure(e, nest, choices.at[i]);
        if (cost < least) {
            least = cost;
            best = choices.at[i];
        }
    }
    emit_vectorized(e, nest, best);
}
