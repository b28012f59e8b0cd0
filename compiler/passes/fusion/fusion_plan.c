/* The plan grows each kernel backward from its root. A computed value joins its users' kernel if
 * they all read it in the same way and none reads an element twice, so no work is repeated. Views,
 * which only change indices, join every kernel that reads them, and so do masks. */
#include "passes/fusion/fusion_plan.h"

#include "hlo/mask.h"
#include "passes/anchor.h"
#include "passes/attention_form.h"
#include "passes/fusion/fusion_facts.h"
#include "passes/tile_rules.h"

enum {
    MOST_KERNEL_COST = 600,         /* bounds the code of one loop, and the time to compile it */
    MOST_EPILOGUE_COST = 100,       /* it is copied for every register of a tile */
    MOST_NARROW_EPILOGUE_COST = 10, /* where it would run on a fraction of the lanes */
    MOST_SELECTED_PARTS = 4,        /* every part is computed for each element */
    MOST_INTERLEAVED_PARTS = 8,     /* each is another shuffle for every vector */
    TINY_COUNT = 32,                /* so few elements cost less than a call for each part */
    ONE_PANEL_VECTORS = 2,          /* a product no wider reads its input just once */
};

/* How a kernel reads a value. */
struct reading {
    struct group *group; /* NULL where readings differ */
    enum {
        READ_IN_STEP,  /* at the row-major place of the element being written */
        READ_PERMUTED, /* once each, with the last axis intact */
        READ_ONCE,     /* once at most */
        READ_PER_ROW,  /* one element for each row of the result */
        READ_REPEATEDLY,
    } kind;
};

struct group {
    const struct hlo_node *root;
    /* What decides its loops. A kernel has one such part at most. */
    enum { LED_BY_NOTHING, LED_BY_ANCHOR, LED_BY_REDUCE, LED_BY_ROWS, LED_BY_REGIONS } leader;
    int64_t rows; /* of its reading per row, or 0 */
    int cost;
    struct reading in_step, per_row, repeatedly;
};

struct demand {
    struct reading *reading;
    bool needs_memory;
    bool needs_strides, needs_dense_rows;
    bool is_in_attention; /* whose operands have all been read */
};

struct fusion_planner {
    struct arena *arena;
    const struct target *target;
    const struct fusion_facts *facts;
    struct demand *demands;
    struct reading mixed;
};

static void read_as(struct fusion_planner *p, const struct hlo_node *node, struct reading *reading)
{
    struct demand *demand = &p->demands[node->id];
    demand->reading = demand->reading && demand->reading != reading ? &p->mixed : reading;
}

static struct reading *once(struct fusion_planner *p, struct reading *outer)
{
    if (!outer->group)
        return outer;
    if (outer->kind >= READ_PER_ROW)
        return &outer->group->repeatedly;
    return arena_copy(p->arena, &(struct reading){outer->group, READ_ONCE}, sizeof *outer);
}

static struct reading *repeatedly(struct reading *outer)
{
    return outer->group ? &outer->group->repeatedly : outer;
}

static struct reading *through_broadcast(const struct fusion_planner *p,
                                         const struct hlo_node *node, struct reading *outer)
{
    struct group *group = outer->group;
    const struct hlo_node *x = node->operands[0];
    if (!group || outer->kind != READ_IN_STEP || !are_leading(node->attrs->axes, node->dims) ||
        p->facts[x->id].reduced_count != hlo_count(node) ||
        (group->rows && group->rows != hlo_count(x)))
        return repeatedly(outer);
    group->rows = hlo_count(x);
    return &group->per_row;
}

/* A kernel computes only the inside of a mask that is its root, and then fills the rest. Elsewhere
 * in an epilogue, the tiles would have to cover that rest too. */
static struct reading *through_mask(struct fusion_planner *p, const struct hlo_node *mask,
                                    struct reading *outer)
{
    for (int i = 1; i < mask->operand_count; i++)
        p->demands[mask->operands[i]->id].needs_memory = true;
    const struct group *group = outer->group;
    bool stays_in_step = group && (group->root == mask ||
                                   (group->leader == LED_BY_ROWS && hlo_masks_in_place(mask)));
    return stays_in_step ? outer : once(p, outer);
}

static bool joins_every_reader(const struct hlo_node *node)
{
    return is_view(node) || node->op == HLO_MASK;
}

static struct reading *through_view(struct fusion_planner *p, const struct hlo_node *node,
                                    struct reading *outer)
{
    if (node->op == HLO_RESHAPE)
        return outer;
    if (node->op == HLO_MASK)
        return through_mask(p, node, outer);
    if (node->op == HLO_BROADCAST)
        return through_broadcast(p, node, outer);
    struct reading *inner = once(p, outer);
    int last = hlo_rank(node) - 1;
    if (node->op == HLO_TRANSPOSE && outer->group && outer->kind <= READ_PERMUTED && last >= 0 &&
        node->attrs->axes.at[last] == last &&
        node->dims.at[last] % native_lanes(p->target, node->type) == 0)
        inner->kind = READ_PERMUTED;
    return inner;
}

static void read_view_operand(struct fusion_planner *p, const struct hlo_node *node,
                              struct reading *reading)
{
    if (node->operand_count > 0)
        read_as(p, node->operands[0], through_view(p, node, reading));
}

/* Whether the axis before its last is the last of its operand. */
static bool reads_along_rows(const struct hlo_node *transpose)
{
    int last = hlo_rank(transpose) - 1;
    return transpose->attrs->axes.at[last - 1] == last;
}

/* A tile reads its operands many times, so they are views of memory. A dot's sums stop where its
 * masks begin, but a window reads them like any element. */
static void read_anchor_operands(struct fusion_planner *p, const struct hlo_node *anchor)
{
    const struct hlo_node *input = anchor->operands[0];
    for (int i = anchor->operand_count - 1; i >= 0; i--) {
        input = anchor->operands[i];
        read_as(p, input, &p->mixed);
        if (anchor->op == HLO_DOT && hlo_masks_in_place(input))
            input = input->operands[0];
        p->demands[input->id].needs_memory |= input->op == HLO_MASK;
        p->demands[input->id].needs_strides = true;
    }
    /* A matrix that serves a whole batch is transposed once, and not for each item. */
    const struct hlo_node *right = anchor->operands[anchor->operand_count - 1];
    if (anchor->op == HLO_DOT && right->op == HLO_BROADCAST &&
        right->operands[0]->op == HLO_TRANSPOSE && !right->is_known)
        p->demands[right->operands[0]->id].needs_dense_rows = true;
    /* It reads the planes behind this view. */
    if (suits_planes(anchor, p->target) && input->op == HLO_TRANSPOSE && reads_along_rows(input)) {
        p->demands[input->operands[0]->id].needs_dense_rows = true;
        return;
    }
    bool stays_near =
        hlo_bytes(input) <= p->target->l1_bytes ||
        hlo_dim(anchor, -1) <= ONE_PANEL_VECTORS * (int64_t)native_lanes(p->target, anchor->type);
    if (anchor->op != HLO_DOT || !stays_near)
        p->demands[input->id].needs_dense_rows = true;
}

/* Their code is copied for each lane, as an epilogue's is for each register. */
static void read_fft_operands(struct fusion_planner *p, const struct hlo_node *fft,
                              struct reading *reading)
{
    reading->group->leader = LED_BY_REDUCE;
    reading->group->cost += MOST_KERNEL_COST - MOST_EPILOGUE_COST;
    for (int i = 0; i < fft->operand_count; i++)
        read_as(p, fft->operands[i], once(p, reading));
}

/* Attention's kernel packs these, and so takes any strides. */
static void read_packed(struct fusion_planner *p, const struct hlo_node *matrices)
{
    read_as(p, matrices, &p->mixed);
    if (hlo_masks_in_place(matrices))
        matrices = matrices->operands[0];
    p->demands[matrices->id].needs_strides = true;
}

static void read_attention(struct fusion_planner *p, const struct attention *attention,
                           struct reading *reading)
{
    struct reading *by_steps = once(p, reading);
    reading->group->leader = LED_BY_ANCHOR;
    read_packed(p, attention->scores->operands[0]);
    read_packed(p, attention->scores->operands[1]);
    read_packed(p, attention->mix->operands[1]);
    p->demands[attention->mix->id].is_in_attention = true;
    for (int i = 0; attention->row_factor && i < attention->result->operand_count; i++)
        p->demands[attention->result->operands[i]->id].is_in_attention = true;
    for (int step = 0; step < attention->step_count; step++) {
        const struct hlo_node *node = attention->steps[step];
        p->demands[node->id].is_in_attention = true;
        for (int i = 0; i < node->operand_count && node != attention->scores; i++) {
            read_as(p, node->operands[i], by_steps);
            p->demands[node->operands[i]->id].needs_memory |= node->op == HLO_MASK && i > 0;
        }
    }
}

static void read_operands(struct fusion_planner *p, const struct hlo_node *node,
                          struct reading *reading)
{
    struct group *group = reading->group;
    group->cost += hlo_ops[node->op].cost + 1;
    if (joins_every_reader(node)) {
        read_view_operand(p, node, reading);
        return;
    }
    struct attention attention;
    if (group->leader == LED_BY_NOTHING && find_upright_attention(node, p->target, &attention)) {
        read_attention(p, &attention, reading);
        return;
    }
    if (is_anchor(node)) {
        group->leader = LED_BY_ANCHOR;
        read_anchor_operands(p, node);
        return;
    }
    if (node->op == HLO_FFT) {
        read_fft_operands(p, node, reading);
        return;
    }
    if (node->op == HLO_REDUCE)
        group->leader = reading->kind == READ_PER_ROW ? LED_BY_ROWS : LED_BY_REDUCE;
    else if (node->op == HLO_PAD || node->op == HLO_CONCATENATE)
        group->leader = group->leader == LED_BY_NOTHING ? LED_BY_REGIONS : group->leader;
    else if (hlo_class_of(node) == HLO_CLASS_UPDATE || hlo_class_of(node) == HLO_CLASS_SEQUENTIAL)
        group->leader = LED_BY_REDUCE;

    for (int i = 0; i < node->operand_count; i++) {
        const struct hlo_node *operand = node->operands[i];
        bool is_data = i == (hlo_class_of(node) == HLO_CLASS_UPDATE) || node->op == HLO_CONCATENATE;
        if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE)
            read_as(p, operand, reading);
        else if (node->op == HLO_REDUCE && reading->kind == READ_PER_ROW)
            read_as(p, operand, &group->in_step);
        else if (i == 0 ? hlo_class_of(node) == HLO_CLASS_UPDATE : hlo_changes_layout(node))
            p->demands[operand->id].needs_memory = true;
        else if (node->op == HLO_SORT ||
                 (node->op == HLO_GATHER && i == 0 && hlo_count(node) > hlo_count(operand)) ||
                 (!is_data && hlo_count(operand) != hlo_count(node)))
            read_as(p, operand, repeatedly(reading));
        else
            read_as(p, operand, once(p, reading));
    }
}

static bool can_lead(const struct fusion_planner *p, const struct hlo_node *anchor,
                     const struct reading *reading)
{
    bool is_narrow = 2 * hlo_dim(anchor, -1) <= native_lanes(p->target, anchor->type);
    return reading->kind <= READ_PERMUTED && reading->group->leader == LED_BY_NOTHING &&
           reading->group->cost <= (is_narrow ? MOST_NARROW_EPILOGUE_COST : MOST_EPILOGUE_COST);
}

/* Whether its parts are so narrow that a vector should take from several. */
static bool interleaves(const struct fusion_planner *p, const struct hlo_node *concatenation)
{
    int64_t row =
        dims_product(dims_slice(concatenation->dims, (int)concatenation->attrs->axis, MAX_RANK));
    return concatenation->operand_count <= MOST_INTERLEAVED_PARTS &&
           (row <= native_lanes(p->target, concatenation->type) ||
            hlo_count(concatenation) <= TINY_COUNT);
}

/* For a pad or a concatenation, which choose a source for each element. */
static bool can_choose_inside(const struct fusion_planner *p, const struct hlo_node *node,
                              const struct reading *reading)
{
    const struct group *group = reading->group;
    int last = hlo_rank(node) - 1;
    if (last < 0)
        return true;
    bool splits_rows = node->op == HLO_PAD ? node->dims.at[last] != node->operands[0]->dims.at[last]
                                           : node->attrs->axis == last;
    for (int i = 0; node->op == HLO_CONCATENATE && i < node->operand_count; i++)
        if (p->facts[node->operands[i]->id].anchor || i >= MOST_SELECTED_PARTS)
            return false; /* each part is better written where it belongs */
    if (!splits_rows && node->dims.at[last] >= native_lanes(p->target, node->type))
        return true;
    return reading->kind == READ_IN_STEP && dims_equal(node->dims, group->root->dims) &&
           (group->leader == LED_BY_NOTHING || group->leader == LED_BY_REGIONS);
}

static bool can_reduce_inside(const struct hlo_node *node, const struct reading *reading)
{
    const struct group *group = reading->group;
    if (reading->kind != READ_PER_ROW)
        return group->leader == LED_BY_NOTHING;
    const struct hlo_node *x = node->operands[0];
    return (group->leader == LED_BY_NOTHING || group->leader == LED_BY_ROWS) &&
           hlo_count(x) == hlo_count(group->root) &&
           are_leading(dims_complement(node->attrs->axes, hlo_rank(x)), x->dims);
}

static bool can_compute_inside(const struct fusion_planner *p, const struct hlo_node *node,
                               const struct reading *reading)
{
    if (!reading->group || reading->group->cost > MOST_KERNEL_COST)
        return false;
    const struct fusion_facts *facts = &p->facts[node->id];
    /* What can be an epilogue is one: there it costs no pass over memory. */
    if (facts->anchor && !can_lead(p, facts->anchor, reading))
        return false;
    if (hlo_class_of(node) == HLO_CLASS_ELEMENTWISE)
        return reading->kind < READ_PER_ROW || hlo_count(node) == 1 ||
               (reading->kind == READ_PER_ROW && facts->reduced_count > 0);
    if (reading->kind == READ_REPEATEDLY)
        return false;
    if (node->op == HLO_REDUCE)
        return can_reduce_inside(node, reading);
    if (reading->kind == READ_PER_ROW)
        return false;
    if (node->op == HLO_PAD || node->op == HLO_CONCATENATE)
        return can_choose_inside(p, node, reading);
    return is_anchor(node) || hlo_class_of(node) == HLO_CLASS_MOVEMENT;
}

static bool can_view_inside(const struct fusion_planner *p, const struct hlo_node *node)
{
    const struct demand *demand = &p->demands[node->id];
    const struct fusion_facts *facts = &p->facts[node->id];
    return !facts->ends_long_chain && (!demand->needs_strides || facts->has_strides) &&
           (!demand->needs_dense_rows || facts->has_dense_rows);
}

/* Copying the part out lets the update work in place, where the whole would be copied otherwise. */
static bool picks_from_updated(const struct fusion_planner *p, const struct hlo_node *node)
{
    return node->operand_count > 0 && p->facts[node->operands[0]->id].is_updated &&
           2 * hlo_count(node) <= hlo_count(node->operands[0]);
}

static enum fusion_role choose_role(const struct fusion_planner *p, const struct hlo_node *node)
{
    const struct demand *demand = &p->demands[node->id];
    if (node->op == HLO_PARAMETER || node->op == HLO_CONSTANT || node->op == HLO_TRIM ||
        hlo_class_of(node) == HLO_CLASS_CONTROL)
        return ROLE_OUTSIDE;
    if (!demand->needs_memory && demand->reading && !picks_from_updated(p, node) &&
        (joins_every_reader(node) ? can_view_inside(p, node)
                                  : can_compute_inside(p, node, demand->reading)))
        return ROLE_INSIDE;
    return node->op == HLO_CONCATENATE && !interleaves(p, node) ? ROLE_OUTSIDE : ROLE_ROOT;
}

static struct reading *new_group(struct fusion_planner *p, const struct hlo_node *root)
{
    struct group *group = ARENA_NEW(p->arena, struct group);
    group->root = root;
    group->in_step = (struct reading){group, READ_IN_STEP};
    group->per_row = (struct reading){group, READ_PER_ROW};
    group->repeatedly = (struct reading){group, READ_REPEATEDLY};
    return &group->in_step;
}

enum fusion_role *plan_fusion(const struct hlo_graph *graph, const struct target *target)
{
    struct arena *arena = graph->module->arena;
    struct fusion_planner p = {arena,
                               target,
                               find_fusion_facts(graph),
                               ARENA_ARRAY(arena, struct demand, graph->nodes.count),
                               {0}};
    enum fusion_role *roles = ARENA_ARRAY(arena, enum fusion_role, graph->nodes.count);
    for (int i = 0; i < graph->results.count; i++)
        p.demands[graph->results.at[i]->id].needs_memory = true;

    for (int id = graph->nodes.count - 1; id >= 0; id--) {
        const struct hlo_node *node = graph->nodes.at[id];
        if (p.demands[id].is_in_attention) {
            roles[id] = ROLE_INSIDE;
            continue;
        }
        roles[id] = choose_role(&p, node);
        if (roles[id] == ROLE_ROOT)
            read_operands(&p, node, new_group(&p, node));
        else if (roles[id] == ROLE_INSIDE && joins_every_reader(node))
            read_view_operand(&p, node, p.demands[id].reading);
        else if (roles[id] == ROLE_INSIDE)
            read_operands(&p, node, p.demands[id].reading);
        for (int i = 0; roles[id] == ROLE_OUTSIDE && i < node->operand_count; i++)
            p.demands[node->operands[i]->id].needs_memory = true;
    }
    return roles;
}
