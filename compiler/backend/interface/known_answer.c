#include "backend/interface/known_answer.h"

#include "hlo/evaluate.h"
#include "support/integer.h"
#include "support/progress.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    PERIOD = 101, /* a prime, so that the rows of a tensor rarely repeat */
    SHUFFLE = 37,
    MOST_CHECKED = 64, /* elements of one output, since each takes flash */
};

/* A device sums in another order than the evaluator, and may then round an integer the other way.
 * The first is a share of the output's largest element. */
static const double relative_error = 0.01, absolute_error = 1e-6;
/* Well above the rounding of float32. What this changes is too delicate to be checked. */
static const double nudge = 1e-5;
static const int64_t most_work = INT64_C(1) << 34; /* about a minute */

/* For integers, which may be samples, indices or divisors. Each is tried in turn. */
enum guess { GUESS_VARIED, GUESS_ZEROS, GUESS_ONES, GUESS_COUNT };

struct trial {
    const struct hlo_module *module;
    const struct interface_entry *entry;
    struct arena *arena;
};

static double made_up(int64_t index)
{
    return (double)(index * SHUFFLE % PERIOD + 1) / (PERIOD + 2);
}

static const struct literal *pattern_for(struct arena *arena, const struct interface_tensor *input,
                                         enum guess guess)
{
    struct literal *pattern = literal_new(arena, input->type, DIMS(min64(input->count, PERIOD)));
    bool holds_samples =
        dtype_bytes(input->type) <= 2 && (guess == GUESS_VARIED || input->scale != 0);
    for (int64_t i = 0; i < pattern->count; i++) {
        if (dtype_is(input->type, TYPES_INEXACT)) {
            literal_set_float(pattern, i, made_up(i));
        } else if (holds_samples) {
            int64_t lowest = dtype_lowest(input->type);
            double values = (double)dtype_highest(input->type) - (double)lowest + 1;
            literal_set_int(pattern, i, lowest + (int64_t)(made_up(i) * values));
        } else {
            literal_set_int(pattern, i, guess == GUESS_VARIED ? i % 2 : guess == GUESS_ONES);
        }
    }
    return pattern;
}

/* The passes have changed the types of complex and 16-bit tensors, but not their bytes. */
static const struct literal *repeated(struct arena *arena, const struct hlo_node *parameter,
                                      const struct literal *pattern, bool is_nudged)
{
    struct literal *input = literal_new(arena, parameter->type, parameter->dims);
    int64_t bytes = (int64_t)literal_bytes(input), period = (int64_t)literal_bytes(pattern);
    for (int64_t at = 0; at < bytes; at += period)
        memcpy((char *)input->data + at, pattern->data, (size_t)min64(period, bytes - at));
    for (int64_t i = 0; is_nudged && dtype_is(input->type, TYPES_FLOAT) && i < input->count; i++)
        literal_set_float(input, i, literal_float(input, i) * (1 + nudge * sin((double)i + 1)));
    return input;
}

/* NULL if a check fails. */
static const struct literal **evaluate(const struct trial *t, const struct literal *const *patterns,
                                       bool is_nudged)
{
    const struct hlo_graph *graph = t->module->entries.at[0]->graph;
    const struct literal **arguments =
        ARENA_ARRAY(t->arena, const struct literal *, graph->parameters.count);
    int at = 0;
    for (; at < t->entry->inputs.count; at++)
        arguments[at] = repeated(t->arena, graph->parameters.at[at], patterns[at], is_nudged);
    for (int i = 0; t->entry->is_sized && i < t->entry->inputs.count; i++) {
        const struct dims *dims = &t->entry->inputs.at[i].dims;
        struct literal *sizes = literal_new(t->arena, DTYPE_S64, DIMS(dims->count));
        memcpy(sizes->data, dims->at, literal_bytes(sizes));
        arguments[at++] = sizes;
    }
    for (int i = 0; i < t->module->variables.count; i++) {
        const struct hlo_variable *variable = &t->module->variables.at[i];
        const struct literal *initial = variable->initial;
        arguments[at++] =
            variable->takes_seed ? literal_new(t->arena, initial->type, initial->dims) : initial;
    }
    assert(at == graph->parameters.count);

    const struct literal **results =
        ARENA_ARRAY(t->arena, const struct literal *, graph->results.count);
    int failure = hlo_evaluate_within(t->arena, graph, arguments, results, most_work);
    if (failure == HLO_OUT_OF_WORK)
        diag_raise(
            t->arena->diag,
            "--self-test needs the answer to one run on made-up inputs, but the model is too "
            "large for that, or loops for too long; leave --self-test out");
    return failure ? NULL : results;
}

/* An output's real elements, with a complex number as two. */
static struct literal output_elements(const struct trial *t, const struct literal *const *results,
                                      int index)
{
    const struct interface_tensor *output = &t->entry->outputs.at[index];
    struct literal elements = {dtype_part(output->type), .count = output->count,
                               .data = results[index]->data};
    if (t->entry->is_sized) {
        const struct literal *sizes = results[t->entry->outputs.count + index];
        elements.count = 1;
        for (int64_t axis = 0; axis < sizes->count; axis++)
            elements.count *= literal_int(sizes, axis);
    }
    elements.count *= dtype_bytes(output->type) / dtype_bytes(elements.type);
    return elements;
}

static uint64_t float_rank(enum dtype type, double value)
{
    uint64_t storage = 0, sign = UINT64_C(1) << (8 * dtype_bytes(type) - 1);
    struct literal element = {type, .count = 1, .data = &storage};
    literal_set_float(&element, 0, value);
    element.type = dtype_of(TYPES_UNSIGNED, dtype_bytes(type));
    uint64_t bits = (uint64_t)literal_int(&element, 0);
    return bits & sign ? bits ^ (sign - 1) : bits;
}

static double allowed_error(const struct literal *elements, bool is_rounded)
{
    if (!dtype_is(elements->type, TYPES_FLOAT))
        return is_rounded;
    double largest = 0;
    for (int64_t i = 0; i < elements->count; i++)
        if (isfinite(literal_float(elements, i)))
            largest = fmax(largest, fabs(literal_float(elements, i)));
    return relative_error * largest + absolute_error;
}

/* `nudged` has the same elements for inputs that are nearly the same. */
static struct known_output ranges_of(struct arena *arena, struct literal elements,
                                     struct literal nudged, double error)
{
    int64_t count = min64(elements.count, nudged.count);
    struct known_output known = {dtype_is(elements.type, TYPES_FLOAT),
                                 ceil_div(count, MOST_CHECKED) | 1, NULL};
    struct literal *ranges =
        literal_new(arena, dtype_of(TYPES_UNSIGNED, dtype_bytes(elements.type)),
                    DIMS(ceil_div(count, known.stride), 2));
    for (int64_t at = 0, place = 0; at < count; at += known.stride, place += 2) {
        double value = literal_float(&elements, at);
        uint64_t low, high;
        if (known.is_float) {
            low = float_rank(elements.type, value - error);
            high = float_rank(elements.type, value + error);
        } else {
            low = (uint64_t)literal_int(&elements, at) - (uint64_t)error;
            high = low + 2 * (uint64_t)error;
        }
        bool is_steady = fabs(literal_float(&nudged, at) - value) <= error / 2; /* and finite */
        literal_set_int(ranges, place, (int64_t)low);
        literal_set_int(ranges, place + 1, is_steady ? (int64_t)(high - low) : -1);
    }
    known.ranges = ranges;
    return known;
}

static bool has_floats(const struct hlo_graph *graph)
{
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (dtype_is(node->type, TYPES_INEXACT))
            return true;
        for (int i = 0; i < node->attrs->graph_count; i++)
            if (has_floats(node->attrs->graphs[i]))
                return true;
    }
    return false;
}

static bool try_guess(const struct trial *t, enum guess guess, struct known_answer *answer)
{
    struct arena *lasting = t->module->arena;
    bool takes_floats = false;
    for (int i = 0; i < t->entry->inputs.count; i++) {
        answer->patterns[i] = pattern_for(lasting, &t->entry->inputs.at[i], guess);
        takes_floats |= dtype_is(answer->patterns[i]->type, TYPES_INEXACT);
    }
    const struct literal **results = evaluate(t, answer->patterns, false);
    const struct literal **nudged =
        results && takes_floats ? evaluate(t, answer->patterns, true) : results;
    if (!nudged)
        return false;
    bool is_inexact = has_floats(t->module->entries.at[0]->graph);
    for (int i = 0; i < t->entry->outputs.count; i++) {
        struct literal elements = output_elements(t, results, i);
        double error = allowed_error(&elements, is_inexact && t->entry->outputs.at[i].scale != 0);
        answer->outputs[i] = ranges_of(lasting, elements, output_elements(t, nudged, i), error);
    }
    return true;
}

struct known_answer find_known_answer(const struct hlo_module *module,
                                      const struct interface_entry *entry)
{
    struct arena *arena = module->arena;
    struct known_answer answer = {ARENA_ARRAY(arena, const struct literal *, entry->inputs.count),
                                  ARENA_ARRAY(arena, struct known_output, entry->outputs.count)};
    progress_report(arena->diag, "finding the self-test's answer", 0, 0);
    for (enum guess guess = 0; guess < GUESS_COUNT; guess++)
        if (try_guess(&(struct trial){module, entry, arena}, guess, &answer))
            return answer;
    diag_raise(arena->diag, "--self-test needs the answer to one run, but a check in the model "
                            "refuses its made-up inputs; leave --self-test out");
}
