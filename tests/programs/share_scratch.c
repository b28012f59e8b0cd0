/* Two models with state take turns in one scratch area, one of them in slices. `plain` is the
 * first without those options. The status is the line of a check that fails. */
#include "fit.h"
#include "pick.h"
#include "plain.h"

#include <string.h>

#define CHECK(condition) \
    if (!(condition))    \
    return __LINE__

static fit_state fit, other_fit;
static pick_state pick;
static plain_arena plain;
static fit_arena whole;
static union {
    fit_scratch fit;
    pick_scratch pick;
} scratch;
static float x[FIT_TRAIN_INPUT0_COUNT], y[FIT_TRAIN_INPUT1_COUNT];

static int check_training(void)
{
    float wanted, loss, other_loss;
    for (int step = 0; step < 3; step++) {
        CHECK(plain_train_run(&plain, x, y, &wanted) == PLAIN_OK);
        int status, slices = 0;
        memset(&scratch, step, sizeof scratch);
        while ((status = fit_train_run_slice_with_scratch(&fit, &scratch, x, y, &loss)) ==
               FIT_UNFINISHED)
            slices++;
        CHECK(status == FIT_OK && slices > 0 && loss == wanted);
        CHECK(fit_train_run_with_scratch(&other_fit, &scratch, y, x, &other_loss) == FIT_OK);
        CHECK(other_loss != wanted);
        CHECK(fit_train_run(&whole, x, y, &loss) == FIT_OK && loss == wanted);
    }
    return 0;
}

static int check_refusals(void)
{
    float loss;
    CHECK(fit_train_run_with_scratch(&fit, scratch.fit.bytes + 1, x, y, &loss) ==
          FIT_ERROR_MISALIGNED_ARENA);
    CHECK(fit_train_run_slice(&whole, x, y, &loss) == FIT_UNFINISHED);
    CHECK(fit_train_run(&whole, x, y, &loss) == FIT_ERROR_INVALID_ARGUMENT);
    CHECK(fit_predict_run_slice(&whole, x, &loss) == FIT_ERROR_INVALID_ARGUMENT);
    CHECK(fit_init(&whole) == FIT_OK && fit_predict_run(&whole, x, &loss) == FIT_OK);
    return 0;
}

/* It has run-time sizes, and its tensors lie in the scratch memory. */
static int check_sizes(void)
{
    enum { ROWS = 1500 };
    unsigned char *bytes = scratch.pick.bytes;
    float *rows = (void *)(bytes + PICK_INPUT0_OFFSET - PICK_SCRATCH_OFFSET);
    bool *keep = (void *)(bytes + PICK_INPUT1_OFFSET - PICK_SCRATCH_OFFSET);
    int64_t *places = (void *)(bytes + PICK_OUTPUT0_OFFSET - PICK_SCRATCH_OFFSET), count = 0;
    float *same = (void *)(bytes + PICK_OUTPUT1_OFFSET - PICK_SCRATCH_OFFSET);
    for (int i = 0; i < ROWS; i++) {
        rows[i] = (float)i;
        keep[i] = i % 3 == 1;
    }
    int status, slices = 0;
    while ((status = pick_run_slice_with_scratch(&pick, &scratch, rows, keep, ROWS, places, same,
                                                 &count)) == PICK_UNFINISHED)
        slices++;
    CHECK(status == PICK_OK && slices > 0 && count == ROWS / 3);
    CHECK(places[count - 1] == ROWS - 2 && same[ROWS - 1] == ROWS - 1);
    return 0;
}

int main(void)
{
    for (int i = 0; i < FIT_TRAIN_INPUT0_COUNT; i++) {
        x[i] = (float)i / 32;
        y[i] = x[i] * x[i];
    }
    CHECK(!fit_init(&fit) && !fit_init(&other_fit) && !fit_init(&whole));
    CHECK(!plain_init(&plain) && !pick_init(&pick));
    int line = check_training();
    line = line ? line : check_refusals();
    return line ? line : check_sizes();
}
