/* Suppression of so many boxes that it works on lists, against the plain method. */
#include "compose/image/suppression.h"
#include "compose/known.h"

#include <math.h>

enum { SETS = 8, BOXES = 520, SCORE_STEPS = 64 };

static const struct scene {
    int room;
    double box_size, least_score, sigma;
} scenes[] = {
    {10, 0.1, 0, 0},     /* one list fills the room */
    {40, 0.4, 0, 0},     /* it takes several */
    {20, 4, 0, 0},       /* a crowd never fills it */
    {600, 0.3, 0.7, 0},  /* the scores run out */
    {5, 0.1, 2, 0},      /* none passes */
    {12, 0.4, 0.9, 0.5}, /* soft, on a list */
    {6, 0.4, 0.5, 0.5},  /* soft, with too many for one */
};

static const double most_overlap = 0.25;

static double overlap_of(const double *a, const double *b)
{
    double shared =
        fmax(fmin(a[2], b[2]) - fmax(a[0], b[0]), 0) * fmax(fmin(a[3], b[3]) - fmax(a[1], b[1]), 0);
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared);
}

/* Returns the position of the best box, or -1, and lowers the other scores. */
static int64_t take_best(const struct scene *scene, const double *boxes, double *scores)
{
    int64_t best = 0;
    for (int64_t i = 1; i < BOXES; i++)
        best = scores[i] > scores[best] ? i : best;
    if (scores[best] <= scene->least_score)
        return -1;
    scores[best] = 0;
    for (int64_t i = 0; i < BOXES; i++) {
        double overlap = overlap_of(&boxes[4 * i], &boxes[4 * best]);
        scores[i] *= scene->sigma > 0 ? exp(-0.5 / scene->sigma * overlap * overlap)
                                      : overlap <= most_overlap;
    }
    return best;
}

TEST_EACH(lists_choose_the_boxes_that_one_loop_does, COUNT_OF(scenes))
{
    const struct scene *scene = &scenes[_i];
    struct random random = {(uint64_t)_i};
    struct literal *boxes = random_literal_in(&random, DTYPE_F64, DIMS(SETS, BOXES, 4), 0, 1);
    struct literal *scores = literal_new(test_arena, DTYPE_F64, DIMS(SETS, BOXES));
    double *sides = boxes->data, *values = scores->data;
    for (int64_t i = 0; i < scores->count; i++) {
        for (int axis = 0; axis < 2; axis++)
            sides[4 * i + 2 + axis] = sides[4 * i + axis] + scene->box_size;
        /* They have ties, and each set has fewer good ones than the one before. */
        int64_t set = i / BOXES;
        values[i] = (double)random_int(&random, 0, SCORE_STEPS - set) / SCORE_STEPS;
    }

    struct hlo_graph *graph = known_graph();
    struct box_candidates candidates = {
        .scores = hlo_parameter(graph, DTYPE_F64, scores->dims),
        .overlap_threshold = hlo_scalar(graph, DTYPE_F64, most_overlap),
        .score_threshold = hlo_scalar(graph, DTYPE_F64, scene->least_score),
        .sigma = hlo_scalar(graph, DTYPE_F64, scene->sigma),
        .type = DTYPE_F64,
    };
    set_box_corners(graph, &candidates, hlo_constant(graph, boxes));
    struct box_selection chosen = non_max_suppression(graph, &candidates, scene->room);
    hlo_add_result(graph, chosen.positions);
    hlo_add_result(graph, chosen.count);
    ck_assert_int_eq(count_nested_ops(graph, HLO_SORT), 1);
    const struct literal **got = evaluated(graph, (const struct literal *[]){scores});

    for (int64_t set = 0; set < SETS; set++) {
        int64_t count = 0;
        for (int turn = 0; turn < scene->room; turn++) {
            int64_t best = take_best(scene, &sides[4 * set * BOXES], &values[set * BOXES]);
            count += best >= 0;
            ck_assert_int_eq(literal_int(got[0], set * scene->room + turn), max64(best, 0));
        }
        ck_assert_int_eq(literal_int(got[1], set), count);
    }
}
