/* A band's kernel: a clock, at whose ticks each stage's own kernel computes its next row. The rings
 * are its scratch memory. A thread takes a range of the last stage's rows, with rings of its own,
 * and computes again the few earlier rows that it shares with its neighbour. */
#include "lower/kernels/bands.h"

#include "lower/alignment.h"
#include "lower/emit/arithmetic.h"
#include "lower/emit/extent.h"
#include "lower/emit/thread_split.h"
#include "lower/kernels/description.h"
#include "lower/kernels/kernel.h"
#include "lower/kernels/kernel_cache.h"
#include "passes/memory/band_form.h"
#include "support/integer.h"

struct band {
    struct emitter *e;
    struct band_stage *stages;
    int count;
    int64_t ring_bytes;
    struct kernel_operand *layouts; /* by id */
    struct loop_value **rings;      /* by id */
};

static struct loop_value *pointer_to(const struct band *band, const struct hlo_node *node)
{
    if (node->op == HLO_PARAMETER)
        return emitter_operand(band->e, node);
    return node == band->e->root ? emitter_result(band->e) : band->rings[node->id];
}

static void lay_out_values(struct band *band)
{
    struct emitter *e = band->e;
    for (int i = 0; i < e->request->body->parameters.count; i++)
        band->layouts[e->request->body->parameters.at[i]->id] = e->request->operands[i];
    band->layouts[e->root->id] = e->request->result;
    int64_t ring_bytes = lay_out_rings(band->stages, band->count, memory_align(e->target));
    struct loop_value *rings = ring_bytes ? emitter_scratch(e, ring_bytes) : NULL;
    band->ring_bytes = e->kernel.scratch_bytes;
    for (int i = 0; i < band->count && rings; i++) {
        const struct hlo_node *node = band->stages[i].fusion;
        if (node != e->root)
            band->layouts[node->id] = (struct kernel_operand){
                .strides = dims_strides(node->dims), .ring_rows = band->stages[i].ring_rows};
        band->rings[node->id] =
            loop_offset(e->b, rings, loop_index(e->b, band->stages[i].ring_offset));
    }
}

/* The stages take turns, so they part the memory after the rings, unless it lies between threads'.
 */
static struct loop_value *stage_scratch(const struct band *band, int64_t bytes)
{
    struct emitter *e = band->e;
    int64_t most = e->kernel.scratch_bytes;
    if (e->coverage != COVERS_THREAD_PART)
        e->kernel.scratch_bytes = band->ring_bytes;
    struct loop_value *memory = emitter_scratch(e, bytes);
    e->kernel.scratch_bytes = max64(e->kernel.scratch_bytes, most);
    return memory;
}

static void call_stage(const struct band *band, const struct hlo_node *stage,
                       const struct index *row)
{
    struct emitter *e = band->e;
    struct kernel_operand *operands =
        ARENA_ARRAY(e->b->arena, struct kernel_operand, stage->operand_count);
    for (int i = 0; i < stage->operand_count; i++)
        operands[i] = band->layouts[stage->operands[i]->id];
    struct kernel_request request = *e->request;
    request.body = stage->attrs->graphs[0];
    request.operands = operands;
    request.result = band->layouts[stage->id];
    request.coverage = COVERS_ROW;
    struct kernel kernel =
        request.is_trial ? kernel_generate(e->b->arena, &request) : kernel_for(&request);

    struct loop_value **arguments =
        ARENA_ARRAY(e->b->arena, struct loop_value *, kernel.arguments.count + 1);
    arguments[0] = index_value(e->ix, row);
    for (int i = 0; i < kernel.arguments.count; i++) {
        const struct kernel_argument *argument = &kernel.arguments.at[i];
        if (argument->kind == ARGUMENT_DATA && !request.is_trial)
            kernel_cache_name(request.cache, argument->literal,
                              kernel_first_source(e->b->arena, request.body));
        if (argument->kind == ARGUMENT_SCRATCH)
            arguments[i + 1] = stage_scratch(band, kernel.scratch_bytes);
        else if (argument->kind == ARGUMENT_TOTALS)
            arguments[i + 1] = band->rings[stage->id];
        else if (argument->kind == ARGUMENT_DATA)
            arguments[i + 1] = emitter_data(e, argument->literal);
        else
            arguments[i + 1] = pointer_to(band, argument->kind == ARGUMENT_RESULT
                                                    ? stage
                                                    : stage->operands[argument->operand]);
    }
    loop_call(e->b, kernel.function, arguments);
}

static void emit_stage(const struct band *band, const struct band_stage *stage,
                       const struct index *time, struct index_range part)
{
    struct emitter *e = band->e;
    struct index_division row =
        index_divide(e->ix, index_affine(e->ix, time, 1, -stage->delay), stage->period);
    const struct index *past_first = index_scale_add(
        e->ix, part.begin, -stage->rate, index_affine(e->ix, row.quotient, 1, stage->lookback));
    struct loop_value *is_due = index_within(e->ix, row.remainder, 0, 0);
    is_due = emit_both(e->b, is_due, index_within(e->ix, row.quotient, 0, stage->rows - 1));
    is_due = emit_both(e->b, is_due, index_within(e->ix, past_first, 0, INT64_MAX));
    if (is_due)
        loop_if(e->b, is_due);
    call_stage(band, stage->fusion, row.quotient);
    if (is_due)
        loop_end(e->b);
}

void generate_band(struct emitter *e)
{
    const struct hlo_graph *body = e->request->body;
    struct band band = {
        .e = e,
        .layouts = ARENA_ARRAY(e->b->arena, struct kernel_operand, body->nodes.count),
        .rings = ARENA_ARRAY(e->b->arena, struct loop_value *, body->nodes.count),
    };
    band.count = find_stages(body, &band.stages);
    e->b->function->pointers_may_overlap = true;
    lay_out_values(&band);

    int64_t period = band.stages[band.count - 1].period, earliest = 0;
    for (int i = 0; i < band.count; i++)
        earliest =
            min64(earliest, band.stages[i].delay - band.stages[i].lookback * band.stages[i].period);
    const struct band_stage *last = &band.stages[band.count - 1];
    struct index_range part =
        thread_part(e,
                    last->reduce ? index_constant(e->ix, last->rows)
                                 : stage_extent(e, last->fusion, row_axis(last->fusion)),
                    true);
    struct index_loop clock =
        index_loop_between(e->ix, index_affine(e->ix, part.begin, period, earliest),
                           index_affine(e->ix, part.end, period, 1 - period));
    for (int i = 0; i < band.count; i++)
        emit_stage(&band, &band.stages[i], clock.counter, part);
    index_loop_end(e->ix, clock);
}
