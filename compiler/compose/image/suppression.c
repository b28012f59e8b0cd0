#include "compose/image/suppression.h"

#include "compose/approximate.h"
#include "compose/array/indexing.h"
#include "compose/elementwise.h"
#include "compose/formula.h"
#include "hlo/control.h"
#include "hlo/evaluate.h"

#include <math.h>

/* Each round of the loop reads all its boxes, so a large problem is solved on short lists. */
enum {
    LEAST_LISTED_SCORES = 4096, /* in all sets together */
    LEAST_LISTED_BOXES = 256,   /* in each */
    /* A list is long enough to fill the room in most cases, within these limits. */
    SHORTEST_LIST = 32,
    USUAL_LONGEST_LIST = 128,
    MOST_LISTS = 64,     /* each reads all scores, so a longer row gets longer lists */
    SWEEPS_PER_LIST = 4, /* they take about as long as a list does */
    SOFT_LIST_SHARE = 8, /* soft suppression has one list, with one box in so many */
    LIST_MULTIPLE = 16,  /* whole vectors */
};

void set_box_corners(struct hlo_graph *graph, struct box_candidates *candidates,
                     struct hlo_node *boxes)
{
    struct hlo_node *sides[4];
    for (int i = 0; i < 4; i++)
        sides[i] = hlo_broadcast_to(
            graph, tensor_at(graph, tensor_widen(graph, boxes), hlo_rank(boxes) - 1, i),
            candidates->scores->dims);
    candidates->top = hlo_binary(graph, HLO_MIN, sides[0], sides[2]);
    candidates->left = hlo_binary(graph, HLO_MIN, sides[1], sides[3]);
    candidates->bottom = hlo_binary(graph, HLO_MAX, sides[0], sides[2]);
    candidates->right = hlo_binary(graph, HLO_MAX, sides[1], sides[3]);
}

static struct hlo_node *of_boxes(struct hlo_graph *graph, struct hlo_node *x,
                                 struct hlo_node *positions)
{
    return tensor_take_along(graph, x, positions, hlo_rank(x) - 1);
}

/* The candidates at those positions of each set, with these scores. */
static struct box_candidates some_of(struct hlo_graph *graph, const struct box_candidates *all,
                                     struct hlo_node *positions, struct hlo_node *scores)
{
    struct box_candidates some = *all;
    struct hlo_node **sides[] = {&some.top, &some.left, &some.bottom, &some.right};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        *sides[i] = of_boxes(graph, *sides[i], positions);
    some.scores = scores;
    return some;
}

static struct hlo_node *areas_of(struct hlo_graph *graph, const struct box_candidates *boxes)
{
    struct hlo_node *height = hlo_sub(graph, boxes->bottom, boxes->top);
    return hlo_mul(graph, height, hlo_sub(graph, boxes->right, boxes->left));
}

static struct hlo_node *shared_length(struct hlo_graph *graph, struct hlo_node *low,
                                      struct hlo_node *high, struct hlo_node *best_low,
                                      struct hlo_node *best_high)
{
    return FORMULA(graph, "max(min(high, best_high) - max(low, best_low), 0)", low, high, best_low,
                   best_high);
}

/* The intersection over union of each candidate and the one best box of its set. */
static struct hlo_node *overlaps_between(struct hlo_graph *graph,
                                         const struct box_candidates *boxes,
                                         const struct box_candidates *best,
                                         struct hlo_node *best_area)
{
    struct hlo_node *area = areas_of(graph, boxes);
    struct hlo_node *height =
        shared_length(graph, boxes->top, boxes->bottom, best->top, best->bottom);
    struct hlo_node *shared = hlo_mul(
        graph, height, shared_length(graph, boxes->left, boxes->right, best->left, best->right));
    return FORMULA(graph, "area <= 0 | best_area <= 0 ? 0 : shared / (area + best_area - shared)",
                   area, best_area, shared);
}

static struct hlo_node *overlaps_with(struct hlo_graph *graph,
                                      const struct box_candidates *candidates,
                                      struct hlo_node *best)
{
    if (candidates->overlaps)
        return hlo_reshape(graph, tensor_take(graph, candidates->overlaps, best, 1),
                           candidates->scores->dims);
    struct box_candidates chosen = some_of(graph, candidates, best, NULL);
    return overlaps_between(graph, candidates, &chosen,
                            of_boxes(graph, areas_of(graph, candidates), best));
}

/* A box that is out of the running has the score -inf. */
static struct hlo_node *above_threshold(struct hlo_graph *graph,
                                        const struct box_candidates *candidates,
                                        struct hlo_node *scores)
{
    enum hlo_op passes = candidates->keeps_equal_scores ? HLO_LE : HLO_LT;
    return tensor_mask(graph, hlo_binary(graph, passes, candidates->score_threshold, scores),
                       scores, -INFINITY);
}

static struct hlo_node *lowered_scores(struct hlo_graph *graph,
                                       const struct box_candidates *candidates,
                                       struct hlo_node *scores, struct hlo_node *overlap)
{
    struct hlo_node *most = candidates->overlap_threshold;
    overlap = tensor_widen(graph, hlo_convert(graph, overlap, candidates->type));
    struct hlo_node *lowered =
        FORMULA(graph, "overlap > most ? -inf : scores", overlap, most, scores);
    struct hlo_node *sigma = candidates->sigma;
    if (sigma)
        lowered =
            FORMULA(graph, "sigma > 0 ? scores * exp(-0.5 / sigma * overlap * overlap) : lowered",
                    sigma, scores, overlap, lowered);
    if (candidates->drops_equal_overlaps)
        lowered = FORMULA(graph, "overlap >= most ? -inf : lowered", overlap, most, lowered);
    return lowered;
}

static struct hlo_node *suppress(struct hlo_graph *graph, const struct box_candidates *candidates,
                                 struct hlo_node *scores, struct hlo_node *best)
{
    struct hlo_node *lowered =
        lowered_scores(graph, candidates, scores, overlaps_with(graph, candidates, best));
    struct hlo_node *position = hlo_iota(graph, DTYPE_S32, scores->dims, -1);
    return tensor_mask(graph, hlo_binary(graph, HLO_NE, position, best),
                       above_threshold(graph, candidates, lowered), -INFINITY);
}

static struct box_selection empty_selection(struct hlo_graph *graph, const struct hlo_node *scores,
                                            int64_t room)
{
    int last = hlo_rank(scores) - 1;
    struct dims chosen = dims_with(scores->dims, last, room);
    return (struct box_selection){hlo_filled(graph, DTYPE_S32, chosen, 0),
                                  hlo_filled(graph, scores->type, chosen, 0),
                                  hlo_filled(graph, DTYPE_S32, dims_with(chosen, last, 1), 0)};
}

static struct box_selection choose_in_turn(struct hlo_graph *graph,
                                           const struct box_candidates *candidates, int64_t room)
{
    struct dims dims = candidates->scores->dims;
    int last = dims.count - 1;
    struct dims single = dims_with(dims, last, 1);
    struct box_selection selection = empty_selection(graph, candidates->scores, room);
    struct sizes *sizes = hlo_sizes(graph);
    int64_t starts = size_at_most(sizes, 1, size_min(sizes, room, dims.at[last]));
    struct hlo_loop loop =
        hlo_while_begin(graph, hlo_size(graph, DTYPE_BOOL, starts),
                        NODES(selection.positions, selection.scores, selection.count,
                              hlo_integer(graph, DTYPE_S32, 0),
                              above_threshold(graph, candidates, candidates->scores)));
    struct hlo_graph *body = loop.body;
    struct hlo_node *turn = loop.values[3], *scores = loop.values[4], *place[MAX_RANK] = {0};
    /* Soft suppression raises a negative score, but not its turn. */
    struct hlo_node *ranks =
        candidates->sigma ? hlo_select(body, hlo_binary(body, HLO_LT, candidates->scores, scores),
                                       candidates->scores, scores)
                          : scores;
    struct hlo_node *best =
        hlo_reshape(body, tensor_arg_extreme(body, HLO_MAX, ranks, last), single);
    struct hlo_node *score = of_boxes(body, scores, best),
                    *found = hlo_with(body, HLO_NE, score, -INFINITY);
    place[last] = turn;
    struct hlo_node *next[] = {
        hlo_dynamic_update(body, loop.values[0], tensor_mask(body, found, best, 0), place),
        hlo_dynamic_update(body, loop.values[1], tensor_mask(body, found, score, 0), place),
        hlo_add(body, loop.values[2], hlo_convert(body, found, DTYPE_S32)),
        hlo_with(body, HLO_ADD, turn, 1),
        suppress(body, candidates, scores, best),
    };
    struct hlo_node *goes_on =
        hlo_binary(body, HLO_AND, hlo_with_size(body, HLO_LT, next[3], room),
                   hlo_reduce(body, HLO_OR, found, dims_range(0, dims.count)));
    struct hlo_node **results = hlo_while_end(&loop, goes_on, next);
    return (struct box_selection){results[0], results[1], results[2]};
}

/* The same among a list of the candidates, which lie at those positions. */
static struct box_selection choose_from_list(struct hlo_graph *graph,
                                             const struct box_candidates *list,
                                             struct hlo_node *positions, int64_t room)
{
    struct box_selection chosen = choose_in_turn(graph, list, room);
    struct hlo_node *turns = hlo_iota(graph, DTYPE_S32, chosen.positions->dims, -1);
    chosen.positions = tensor_mask(graph, hlo_binary(graph, HLO_LT, turns, chosen.count),
                                   of_boxes(graph, positions, chosen.positions), 0);
    return chosen;
}

static struct hlo_node *count_in_running(struct hlo_graph *graph, struct hlo_node *scores)
{
    return hlo_reduce_keeping(graph, HLO_ADD, FORMULA(graph, "s32(scores != -inf)", scores),
                              DIMS(hlo_rank(scores) - 1));
}

/* x with the values at those places of each set. A place that it lacks is left out. */
static struct hlo_node *put_along(struct hlo_graph *graph, struct hlo_node *x,
                                  struct hlo_node *places, struct hlo_node *values)
{
    int last = hlo_rank(x) - 1;
    struct hlo_node *indices[MAX_RANK];
    for (int axis = 0; axis < last; axis++)
        indices[axis] = hlo_iota(graph, DTYPE_S32, places->dims, axis);
    indices[last] = places;
    return hlo_scatter(graph, HLO_NONE, x, values, indices, last + 1);
}

static struct box_selection appended(struct hlo_graph *graph, struct box_selection first,
                                     struct box_selection second, int64_t room)
{
    struct hlo_node *places =
        hlo_add(graph, first.count, hlo_iota(graph, DTYPE_S32, second.positions->dims, -1));
    struct hlo_node *count = hlo_add(graph, first.count, second.count);
    first.positions = put_along(graph, first.positions, places, second.positions);
    first.scores = put_along(graph, first.scores, places, second.scores);
    first.count = hlo_with_size(graph, HLO_MIN, count, room);
    return first;
}

/* The list's scores, after the boxes chosen in some turns have suppressed what they can. */
static struct hlo_node *surviving_scores(struct hlo_graph *graph, const struct box_candidates *all,
                                         const struct box_candidates *list,
                                         struct box_selection earlier, struct hlo_node *first_turn,
                                         struct hlo_node *end_turn)
{
    int rank = hlo_rank(list->scores);
    struct hlo_loop loop =
        hlo_for_begin(graph, hlo_sub(graph, end_turn, first_turn), NODES(list->scores));
    struct hlo_graph *body = loop.body;
    struct hlo_node *turn = hlo_add(body, first_turn, loop.counter);
    struct hlo_node *position =
        tensor_extend_rank(body, tensor_take(body, earlier.positions, turn, rank - 1), rank);
    struct box_candidates chosen = some_of(body, all, position, NULL);
    struct hlo_node *lowered = lowered_scores(
        body, list, loop.values[0], overlaps_between(body, list, &chosen, areas_of(body, &chosen)));
    lowered =
        hlo_select(body, hlo_binary(body, HLO_LT, turn, earlier.count), lowered, loop.values[0]);
    return hlo_for_end(&loop, &lowered)[0];
}

static struct hlo_node *turns_taken(struct hlo_graph *graph, struct box_selection selection)
{
    return hlo_reduce(graph, HLO_MAX, selection.count, dims_range(0, hlo_rank(selection.count)));
}

static int64_t list_length(const struct sizes *sizes, int64_t boxes, int64_t room)
{
    int64_t usual = 2 * clamp64(size_bound(sizes, room), SHORTEST_LIST / 2, USUAL_LONGEST_LIST / 2);
    return round_up(max64(usual, size_bound(sizes, boxes) / MOST_LISTS), LIST_MULTIPLE);
}

/* Only a better box can suppress another. So the best few are settled first, and then the best of
 * the rest, until the room is full or no score passes the threshold. Between two lists, a few of
 * the chosen boxes sweep all that wait, which soon clears a crowd. */
static struct box_selection choose_by_lists(struct hlo_graph *graph,
                                            const struct box_candidates *candidates, int64_t room)
{
    struct sizes *sizes = hlo_sizes(graph);
    int64_t boxes = hlo_dim(candidates->scores, -1), length = list_length(sizes, boxes, room);
    struct box_selection kept = empty_selection(graph, candidates->scores, room);
    struct hlo_node *zero = hlo_integer(graph, DTYPE_S32, 0);
    int64_t starts = size_at_most(sizes, 1, size_min(sizes, room, boxes));
    struct hlo_loop loop =
        hlo_while_begin(graph, hlo_size(graph, DTYPE_BOOL, starts),
                        NODES(kept.positions, kept.scores, kept.count,
                              above_threshold(graph, candidates, candidates->scores), zero));
    struct hlo_graph *body = loop.body;
    kept = (struct box_selection){loop.values[0], loop.values[1], loop.values[2]};
    struct hlo_node *scores = loop.values[3], *swept = loop.values[4];

    struct hlo_node *positions = hlo_sort(body, scores, size_min(sizes, length, boxes), true);
    struct box_candidates list =
        some_of(body, candidates, positions, of_boxes(body, scores, positions));
    struct hlo_node *is_full =
        hlo_with(body, HLO_EQ, count_in_running(body, list.scores), (double)length);
    list.scores = surviving_scores(body, candidates, &list, kept, zero, turns_taken(body, kept));
    kept = appended(body, kept,
                    choose_from_list(body, &list, positions, size_min(sizes, room, length)), room);
    struct hlo_node *has_room = hlo_with_size(body, HLO_LT, kept.count, room);
    struct hlo_node *goes_on = any_true(body, hlo_binary(body, HLO_AND, is_full, has_room));

    struct box_candidates waiting = *candidates;
    waiting.scores = put_along(body, scores, positions,
                               hlo_filled(body, scores->type, positions->dims, -INFINITY));
    struct hlo_node *end = hlo_binary(
        body, HLO_MIN, hlo_with(body, HLO_ADD, swept, SWEEPS_PER_LIST), turns_taken(body, kept));
    end = hlo_select(body, goes_on, end, swept);
    scores = surviving_scores(body, candidates, &waiting, kept, swept, end);
    struct hlo_node **results =
        hlo_while_end(&loop, goes_on,
                      (struct hlo_node *[]){kept.positions, kept.scores, kept.count, scores, end});
    return (struct box_selection){results[0], results[1], results[2]};
}

static void add_results(struct hlo_graph *graph, struct box_selection selection)
{
    hlo_add_result(graph, selection.positions);
    hlo_add_result(graph, selection.scores);
    hlo_add_result(graph, selection.count);
}

/* Decaying scores change the order of the boxes, so a list serves only if it has all that pass the
 * threshold. They keep their order in it, for the sake of ties. */
static struct box_selection choose_softly(struct hlo_graph *graph,
                                          const struct box_candidates *candidates, int64_t room)
{
    struct sizes *sizes = hlo_sizes(graph);
    int64_t boxes = hlo_dim(candidates->scores, -1);
    int64_t length = round_up(size_bound(sizes, boxes) / SOFT_LIST_SHARE, LIST_MULTIPLE);
    struct hlo_node *scores = above_threshold(graph, candidates, candidates->scores);
    struct hlo_graph *few = hlo_subgraph_new(graph), *many = hlo_subgraph_new(graph);
    struct hlo_node *positions = hlo_sort(few, FORMULA(few, "u8(scores == -inf)", scores),
                                          size_min(sizes, length, boxes), false);
    struct box_candidates list =
        some_of(few, candidates, positions, of_boxes(few, scores, positions));
    add_results(few, choose_from_list(few, &list, positions, room));
    add_results(many, choose_in_turn(many, candidates, room));
    struct hlo_node *overflows =
        any_true(graph, hlo_from(graph, HLO_LT, (double)length, count_in_running(graph, scores)));
    struct hlo_node **results =
        hlo_conditional(graph, overflows, (struct hlo_graph *[]){few, many}, 2);
    return (struct box_selection){results[0], results[1], results[2]};
}

static bool is_large(const struct sizes *sizes, const struct hlo_node *scores)
{
    int64_t count = 1;
    for (int axis = 0; axis < hlo_rank(scores); axis++)
        count = saturating_mul(count, size_bound(sizes, hlo_dim(scores, axis)));
    return count >= LEAST_LISTED_SCORES &&
           size_bound(sizes, hlo_dim(scores, -1)) >= LEAST_LISTED_BOXES;
}

struct box_selection non_max_suppression(struct hlo_graph *graph,
                                         const struct box_candidates *candidates, int64_t room)
{
    if (room == 0 || dims_product(candidates->scores->dims) == 0)
        return empty_selection(graph, candidates->scores, room);
    if (candidates->overlaps || graph->module->is_for_microcontroller ||
        !is_large(hlo_sizes(graph), candidates->scores))
        return choose_in_turn(graph, candidates, room);
    struct box_candidates large = *candidates;
    const struct literal *sigma = large.sigma ? hlo_known_value(large.sigma) : NULL;
    if (sigma && literal_float(sigma, 0) <= 0)
        large.sigma = NULL;
    return large.sigma ? choose_softly(graph, &large, room) : choose_by_lists(graph, &large, room);
}
