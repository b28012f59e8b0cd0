/* Walks a fused graph and gives each value its place, so that little needs copying: a result goes
 * straight to its slot, a part into its concatenation, and a kernel overwrites an operand that
 * nothing else still needs.
 *
 * Nothing writes the state until the last check has passed, so a failed run leaves it as it was. */
#include "lower/schedule/placement.h"

#include "lower/kernels/kernel_cache.h"
#include "passes/fusion/fusion_form.h"
#include "passes/memory/band_form.h"
#include "support/progress.h"

#include <assert.h>

struct value {
    struct place place;
    bool is_placed;
    const struct place *slot;           /* where it must end, if it is a result */
    const struct hlo_node *host;        /* a concatenation that it is part of */
    int64_t start;                      /* along the host's axis */
    const struct hlo_node *next_result; /* links a loop or a branch to its result nodes */
};

struct placer {
    struct scheduler *s;
    struct value *values; /* by id */
    bool may_fail;        /* the node being placed, or a later one, holds a check */
};

static struct place *place_of(const struct placer *p, const struct hlo_node *node)
{
    return &p->values[node->id].place;
}

static void add_uses(const struct placer *p, struct buffer *buffer, int uses)
{
    int was_pending = buffer->pending_uses > 0;
    buffer->pending_uses += uses;
    if (buffer->kind == BUFFER_SCRATCH)
        p->s->pending_bytes += ((buffer->pending_uses > 0) - was_pending) * buffer->bytes;
}

static void bind(struct placer *p, const struct hlo_node *node, struct place place)
{
    p->values[node->id].place = place;
    p->values[node->id].is_placed = true;
    add_uses(p, place.address.buffer, node->user_count);
}

static void release(const struct placer *p, const struct hlo_node *node)
{
    add_uses(p, place_of(p, node)->address.buffer, -1);
}

static bool same_address(const struct place *a, const struct place *b)
{
    return a->address.buffer == b->address.buffer && a->address.offset == b->address.offset;
}

static bool is_writable(const struct placer *p, const struct buffer *buffer)
{
    return buffer->kind == BUFFER_STATE
               ? !p->may_fail
               : buffer->kind != BUFFER_INPUT && buffer->kind != BUFFER_CONSTANT;
}

/* Whether the value is all of a buffer that may be written. */
static bool fills_writable(const struct placer *p, const struct hlo_node *node)
{
    const struct place *place = place_of(p, node);
    const struct buffer *buffer = place->address.buffer;
    return is_writable(p, buffer) && buffer->bytes == hlo_bytes(node) &&
           is_dense(place, node->dims);
}

/* Whether the kernel may write its result over all that the buffer still holds. */
static bool can_write_over(const struct placer *p, const struct hlo_node *fusion,
                           const struct buffer *buffer)
{
    int uses = 0;
    for (int i = 0; fusion->op == HLO_FUSION && i < fusion->operand_count; i++) {
        const struct hlo_node *operand = fusion->operands[i];
        if (place_of(p, operand)->address.buffer != buffer)
            continue;
        if (!fills_writable(p, operand) || !fusion_can_overwrite(fusion->attrs->graphs[0], i))
            return false;
        uses++;
    }
    return is_writable(p, buffer) && buffer->pending_uses == uses;
}

static struct place part_of(const struct place *whole, const struct hlo_node *host, int64_t start)
{
    struct place part = *whole;
    part.address.offset += start * whole->strides.at[host->attrs->axis] * dtype_bytes(host->type);
    return part;
}

static struct place destination(struct placer *p, const struct hlo_node *node);

/* A concatenation gets its place when its first part needs it. */
static const struct place *reserve(struct placer *p, const struct hlo_node *concatenation)
{
    /* Nested concatenations can be many, so the outermost is found without recursion. */
    while (!p->values[concatenation->id].is_placed) {
        const struct hlo_node *outer = concatenation;
        while (p->values[outer->id].host && !p->values[p->values[outer->id].host->id].is_placed)
            outer = p->values[outer->id].host;
        bind(p, outer, destination(p, outer));
    }
    return place_of(p, concatenation);
}

static struct place destination(struct placer *p, const struct hlo_node *node)
{
    const struct value *value = &p->values[node->id];
    if (value->slot && can_write_over(p, node, value->slot->address.buffer))
        return *value->slot;
    if (value->host)
        return part_of(reserve(p, value->host), value->host, value->start);
    for (int i = 0; node->op == HLO_FUSION && i < node->operand_count; i++) {
        struct buffer *buffer = place_of(p, node->operands[i])->address.buffer;
        if (buffer->kind == BUFFER_SCRATCH && buffer->slot_depth == 0 &&
            can_write_over(p, node, buffer))
            return dense_place(buffer, node);
    }
    return scratch_place(p->s, node);
}

/* For a value that its user changes: its own place if nothing else needs it, or else a copy's. */
static struct place changeable(struct placer *p, const struct hlo_node *node)
{
    const struct place *place = place_of(p, node);
    if (fills_writable(p, node) && place->address.buffer->pending_uses == 1)
        return *place;
    struct place copy = scratch_place(p->s, node);
    schedule_copy(p->s, node, place, node->dims, &copy);
    return copy;
}

static struct place *operand_places(const struct placer *p, const struct hlo_node *node)
{
    struct place *places = ARENA_ARRAY(p->s->arena, struct place, node->operand_count);
    for (int i = 0; i < node->operand_count; i++)
        places[i] = *place_of(p, node->operands[i]);
    return places;
}

/* Lets a band's own new buffer overlap the largest operand that nothing else still needs. */
static void allow_overlap(const struct placer *p, const struct hlo_node *band)
{
    struct buffer *result = place_of(p, band)->address.buffer;
    if (result->value != band)
        return;
    const struct hlo_graph *body = band->attrs->graphs[0];
    struct band_stage *stages;
    int count = find_stages(body, &stages);
    for (int i = 0; i < band->operand_count; i++) {
        struct buffer *buffer = place_of(p, band->operands[i])->address.buffer;
        int64_t lead = band_lead(stages, count, body->parameters.at[i]);
        if (buffer->kind == BUFFER_SCRATCH && buffer->slot_depth == 0 &&
            buffer->pending_uses == 1 && fills_writable(p, band->operands[i]) &&
            lead < result->bytes &&
            (!result->overlapped || buffer->bytes > result->overlapped->bytes)) {
            result->overlapped = buffer;
            result->lead = lead;
        }
    }
}

static void place_fusion(struct placer *p, const struct hlo_node *node)
{
    const struct hlo_graph *body = node->attrs->graphs[0];
    struct place *operands = operand_places(p, node), result;
    if (kernel_updates(body) && can_write_over(p, node, operands[0].address.buffer)) {
        result = operands[0];
    } else {
        result = destination(p, node);
        if (kernel_updates(body))
            schedule_copy(p->s, node, &operands[0], node->dims, &result);
    }
    bool is_split = schedule_kernel(p->s, body, operands, &result);
    bind(p, node, result);
    if (is_band(body) && !is_split)
        allow_overlap(p, node);
}

static void place_reshape(struct placer *p, const struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    struct place place = *place_of(p, x);
    if (!dims_reshape_strides(x->dims, place_of(p, x)->strides, node->dims, &place.strides)) {
        place = destination(p, node);
        schedule_copy(p->s, x, place_of(p, x), node->dims, &place);
    }
    bind(p, node, place);
}

static void place_concatenation(struct placer *p, const struct hlo_node *node)
{
    const struct place *whole = reserve(p, node);
    int64_t start = 0;
    for (int i = 0; i < node->operand_count; i++) {
        const struct hlo_node *part = node->operands[i];
        struct place place = part_of(whole, node, start);
        if (!same_address(&place, place_of(p, part)))
            schedule_copy(p->s, part, place_of(p, part), part->dims, &place);
        start += part->dims.at[node->attrs->axis];
    }
}

static void bind_results(struct placer *p, const struct hlo_node *owner, const struct place *slots)
{
    for (const struct hlo_node *result = p->values[owner->id].next_result; result;
         result = p->values[result->id].next_result)
        bind(p, result, slots[result->attrs->index]);
}

/* The carried values stay in their slots from round to round. The others keep their pending uses
 * until the loop ends, so nothing in it overwrites them. */
static void place_while(struct placer *p, const struct hlo_node *node)
{
    const struct hlo_graph *body = node->attrs->graphs[0];
    struct place *places = operand_places(p, node);
    int carried = body->results.count;
    for (int i = 0; i < carried; i++)
        places[i] = changeable(p, node->operands[i]);
    for (int i = 0; i < carried; i++)
        release(p, node->operands[i]);

    int begin = p->s->schedule.steps.count;
    schedule_control(p->s, STEP_WHILE, &places[0].address, 0);
    schedule_name_step(p->s, node);
    schedule_graph(p->s, body, places, places);
    schedule_loop_end(p->s, begin);
    bind_results(p, node, places);
    for (int i = carried; i < node->operand_count; i++)
        release(p, node->operands[i]);
}

static bool has_slot_in(const struct place *slots, int count, const struct buffer *buffer)
{
    for (int i = 0; i < count; i++)
        if (slots[i].address.buffer == buffer)
            return true;
    return false;
}

static bool is_last_user(const struct placer *p, const struct hlo_node *node,
                         const struct buffer *buffer)
{
    int uses = 0;
    for (int i = 0; i < node->operand_count; i++)
        uses += place_of(p, node->operands[i])->address.buffer == buffer;
    return buffer->pending_uses == uses;
}

/* A result takes over the buffer of the operand that it is made from, if nothing else needs that.
 * So a branch that changes one row of a list does not copy the others. */
static struct place *branch_slots(struct placer *p, const struct hlo_node *node)
{
    const hlo_node_list *results = &node->attrs->graphs[0]->results;
    struct place *slots = ARENA_ARRAY(p->s->arena, struct place, results->count);
    for (int i = 0; i < results->count; i++) {
        const struct hlo_node *source = operand_changed_into(node, i);
        struct buffer *buffer = source ? place_of(p, source)->address.buffer : NULL;
        bool takes_over = source && fills_writable(p, source) && is_last_user(p, node, buffer) &&
                          !has_slot_in(slots, i, buffer);
        slots[i] =
            takes_over ? dense_place(buffer, results->at[i]) : scratch_place(p->s, results->at[i]);
    }
    return slots;
}

/* The operands that lie in no slot keep their pending uses, so no branch overwrites them. */
static void place_conditional(struct placer *p, const struct hlo_node *node)
{
    int count = node->attrs->graphs[0]->results.count;
    struct place *operands = operand_places(p, node), *slots = branch_slots(p, node);
    for (int i = 0; i < node->operand_count; i++)
        if (has_slot_in(slots, count, operands[i].address.buffer))
            release(p, node->operands[i]);

    int last = node->attrs->graph_count - 1;
    for (int branch = 0; branch <= last; branch++) {
        if (branch < last) {
            schedule_control(p->s, STEP_IF, &operands[0].address, branch);
            schedule_name_step(p->s, node);
        }
        schedule_graph(p->s, node->attrs->graphs[branch], operands + 1, slots);
        if (branch < last)
            schedule_control(p->s, STEP_ELSE, NULL, 0);
    }
    for (int branch = 0; branch < last; branch++)
        schedule_control(p->s, STEP_END, NULL, 0);
    bind_results(p, node, slots);
    for (int i = 0; i < node->operand_count; i++)
        if (!has_slot_in(slots, count, operands[i].address.buffer))
            release(p, node->operands[i]);
}

static void place_watch(struct placer *p, const struct hlo_node *node)
{
    const struct hlo_node *x = node->operands[0];
    struct place place = *place_of(p, x);
    if (!is_dense(&place, x->dims)) {
        place = scratch_place(p->s, x);
        schedule_copy(p->s, x, place_of(p, x), x->dims, &place);
    }
    schedule_control(p->s, STEP_WATCH, &place.address, node->attrs->index);
}

static void place_node(struct placer *p, const struct hlo_node *node)
{
    switch (node->op) {
    case HLO_PARAMETER:
    case HLO_RESULT:
        return;
    case HLO_WHILE:
        place_while(p, node);
        return;
    case HLO_CONSTANT:
        bind(p, node, constant_place(p->s, node->attrs->literal));
        kernel_cache_name(p->s->cache, p->values[node->id].place.address.buffer->literal,
                          node->source);
        break;
    case HLO_FUSION:
        place_fusion(p, node);
        break;
    case HLO_RESHAPE:
    case HLO_TRIM:
        place_reshape(p, node);
        break;
    case HLO_CONCATENATE:
        place_concatenation(p, node);
        break;
    case HLO_CONDITIONAL:
        place_conditional(p, node);
        return;
    case HLO_CHECK:
        schedule_control(p->s, STEP_CHECK, &place_of(p, node->operands[0])->address,
                         node->attrs->code);
        schedule_name_step(p->s, node);
        break;
    case HLO_WATCH:
        place_watch(p, node);
        break;
    default:
        assert(!"the graph is not fused");
    }
    for (int i = 0; i < node->operand_count; i++)
        release(p, node->operands[i]);
}

static void note_wishes(struct placer *p, const struct hlo_graph *graph, const struct place *slots)
{
    for (int i = graph->results.count - 1; i >= 0; i--)
        if (slots[i].address.buffer)
            p->values[graph->results.at[i]->id].slot = &slots[i];
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (node->op == HLO_RESULT) {
            struct value *owner = &p->values[node->operands[0]->id];
            p->values[id].next_result = owner->next_result;
            owner->next_result = node;
        }
        int64_t start = 0;
        for (int i = 0; node->op == HLO_CONCATENATE && i < node->operand_count; i++) {
            struct value *part = &p->values[node->operands[i]->id];
            if (!part->host && !part->slot) {
                part->host = node;
                part->start = start;
            }
            start += node->operands[i]->dims.at[node->attrs->axis];
        }
    }
}

/* A result stays where it is, if it has that buffer to itself. */
static void close_slot(struct placer *p, const struct hlo_node *result, struct place *slot)
{
    struct buffer *buffer = place_of(p, result)->address.buffer;
    bool stays =
        buffer->kind == BUFFER_SCRATCH && buffer->slot_depth == 0 && fills_writable(p, result);
    *slot = stays ? dense_place(buffer, result) : scratch_place(p->s, result);
    slot->address.buffer->slot_depth++;
}

/* The results that are not in their slots yet move there, as if all at once. */
static void fill_slots(struct placer *p, const struct hlo_graph *graph, const struct place *slots)
{
    int count = graph->results.count;
    struct place *sources = ARENA_ARRAY(p->s->arena, struct place, count);
    for (int i = 0; i < count; i++) {
        const struct hlo_node *result = graph->results.at[i];
        sources[i] = *place_of(p, result);
        slots[i].address.buffer->is_overwritten =
            !same_address(&sources[i], &slots[i]) || !is_dense(&sources[i], result->dims);
    }
    for (int i = 0; i < count; i++) {
        const struct hlo_node *result = graph->results.at[i];
        if (!sources[i].address.buffer->is_overwritten)
            continue;
        sources[i] = scratch_place(p->s, result);
        schedule_copy(p->s, result, place_of(p, result), result->dims, &sources[i]);
    }
    for (int i = 0; i < count; i++) {
        const struct hlo_node *result = graph->results.at[i];
        if (slots[i].address.buffer->is_overwritten)
            schedule_copy(p->s, result, &sources[i], result->dims, &slots[i]);
        slots[i].address.buffer->is_overwritten = false;
        release(p, result);
    }
}

/* The id of its last node that can end the run, or -1. */
static int last_effect(const struct hlo_graph *graph)
{
    int id = graph->nodes.count - 1;
    while (id >= 0 && !hlo_has_effect(graph->nodes.at[id]))
        id--;
    return id;
}

void schedule_graph(struct scheduler *s, const struct hlo_graph *graph,
                    const struct place *parameters, struct place *slots)
{
    struct placer p = {s, .values = ARENA_ARRAY(s->arena, struct value, graph->nodes.count)};
    note_wishes(&p, graph, slots);
    for (int i = 0; i < graph->parameters.count; i++)
        bind(&p, graph->parameters.at[i], parameters[i]);
    for (int i = 0; i < graph->results.count; i++)
        if (slots[i].address.buffer)
            slots[i].address.buffer->slot_depth++;
    bool is_outermost = s->schedule.steps.count == 0;
    int last_check = last_effect(graph);
    for (int id = 0; id < graph->nodes.count; id++) {
        if (is_outermost)
            progress_report(s->arena->diag, "generating kernels", id, graph->nodes.count);
        p.may_fail = id <= last_check;
        place_node(&p, graph->nodes.at[id]);
    }
    for (int i = 0; i < graph->results.count; i++)
        if (!slots[i].address.buffer)
            close_slot(&p, graph->results.at[i], &slots[i]);
    fill_slots(&p, graph, slots);
    for (int i = 0; i < graph->results.count; i++)
        slots[i].address.buffer->slot_depth--;
}
