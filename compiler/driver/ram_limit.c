/* The passes only estimate the arena, so a budget is tried, and tightened if it falls short. */
#include "driver/ram_limit.h"

#include "support/integer.h"
#include "support/text.h"

#include <inttypes.h>

enum { TIGHTEST_BUDGET = 1, MOST_TIGHTENINGS = 4, LISTED_TENSORS = 8 };

struct attempt {
    budget_trial *trial;
    const void *context;
    struct arena arena;
    int64_t budget;
    struct memory_layout memory;
};

static void run_attempt(void *context)
{
    struct attempt *attempt = context;
    attempt->memory = attempt->trial(&attempt->arena, attempt->budget, attempt->context);
}

static int64_t arena_bytes_for(struct attempt *attempt, int64_t budget)
{
    struct diag *diag = attempt->arena.diag;
    arena_free(&attempt->arena);
    attempt->arena = (struct arena){.diag = diag};
    attempt->budget = budget;
    if (!diag_try(diag, run_attempt, attempt)) {
        arena_free(&attempt->arena);
        diag_abandon(diag);
    }
    return attempt->memory.arena_bytes;
}

static const char *peak_text(struct arena *arena, const struct memory_layout *memory)
{
    struct text text = {.arena = arena};
    if (memory->state_bytes > 0)
        text_printf(&text, "\n  %12" PRId64 "  the state", memory->state_bytes);
    int64_t rest = 0, total = memory->state_bytes;
    for (int i = 0; i < memory->peak.count; i++) {
        const struct peak_part *part = &memory->peak.at[i];
        total += part->bytes;
        if (i < LISTED_TENSORS)
            text_printf(&text, "\n  %12" PRId64 "  %s", part->bytes,
                        text_printable(arena, part->description));
        else
            rest += part->bytes;
    }
    if (rest > 0)
        text_printf(&text, "\n  %12" PRId64 "  in %d more", rest,
                    memory->peak.count - LISTED_TENSORS);
    if (total > memory->arena_bytes)
        text_printf(&text, "\n  A result among them overlaps its input.");
    return text_string(&text);
}

static _Noreturn void refuse(struct attempt *attempt, int64_t limit)
{
    struct diag *diag = attempt->arena.diag;
    diag_report(diag,
                "the model does not fit in --ram-limit's %" PRId64 " bytes: its least arena has "
                "%" PRId64 ". Raise the limit, or use a smaller batch or smaller inputs.\n"
                "  The bytes in use at the peak:%s",
                limit, attempt->memory.arena_bytes, peak_text(&attempt->arena, &attempt->memory));
    arena_free(&attempt->arena);
    diag_abandon(diag);
}

/* For a limit that the tightest budget meets. Each step is twice as bold as the last. */
static int64_t tighten(struct attempt *attempt, int64_t limit, int64_t least)
{
    int64_t state = attempt->memory.state_bytes, budget = limit - state;
    for (int round = 0; round <= MOST_TIGHTENINGS && budget > least - state; round++) {
        if (arena_bytes_for(attempt, budget) <= limit)
            return budget;
        budget -= ceil_div(limit - least, INT64_C(1) << (MOST_TIGHTENINGS - round));
    }
    return TIGHTEST_BUDGET;
}

int64_t find_memory_budget(struct diag *diag, int64_t limit, budget_trial *trial,
                           const void *context)
{
    struct attempt attempt = {trial, context, .arena.diag = diag};
    int64_t budget = INT64_MAX, loosest = arena_bytes_for(&attempt, budget);
    if (loosest > limit) {
        int64_t least = arena_bytes_for(&attempt, TIGHTEST_BUDGET);
        if (least > loosest)
            least = arena_bytes_for(&attempt, INT64_MAX);
        if (least > limit)
            refuse(&attempt, limit);
        budget = tighten(&attempt, limit, least);
    }
    arena_free(&attempt.arena);
    return budget;
}
