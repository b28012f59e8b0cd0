/* Kernels that visit each place of the result once: expressions, and reductions along rows. */
#include "lower/kernels/generators.h"

#include "lower/emit/extent.h"
#include "lower/emit/nest.h"
#include "lower/kernels/block_copy.h"
#include "passes/memory/band_form.h"
#include "passes/tile_rules.h"
#include "support/integer.h"

enum {
    MOST_REGIONS = 32, /* each has its own loops in the code */
    LONG_ROW = 128,    /* a transpose that writes such rows reads too many cache lines at once */
    ROW_VECTORS = 2,   /* in each round along a row, so that one need not wait for the other */
    COSTLY = 8,        /* an op that costs this much is not computed twice */
    LONGEST_STASH = 1 << 14 /* bytes: it should stay in the nearest cache */
};

/* The places along one axis where a pad or a concatenation changes its source, ascending. */
struct cuts {
    int64_t at[MOST_REGIONS + 1];
    int count;
};

/* The widest type that is computed with, since that decides how many lanes fill a register. */
static enum dtype widest_type(const struct hlo_graph *body)
{
    enum dtype widest = body->results.at[0]->type;
    for (int i = 0; i < body->nodes.count; i++) {
        const struct hlo_node *node = body->nodes.at[i];
        if (hlo_count(node) > 1 && dtype_bytes(node->type) > dtype_bytes(widest))
            widest = node->type;
    }
    return widest;
}

static void add_cut(struct cuts *cuts, int64_t place)
{
    int at = 0;
    while (at < cuts->count && cuts->at[at] < place)
        at++;
    if ((at < cuts->count && cuts->at[at] == place) || cuts->count > MOST_REGIONS)
        return;
    for (int i = cuts->count++; i > at; i--)
        cuts->at[i] = cuts->at[i - 1];
    cuts->at[at] = place;
}

static struct cuts find_cuts(const struct emitter *e, int axis)
{
    struct cuts cuts = {{0, e->root->dims.at[axis]}, 2};
    const struct hlo_graph *body = e->request->body;
    for (int id = 0; id < body->nodes.count; id++) {
        const struct hlo_node *node = body->nodes.at[id];
        if (!dims_equal(node->dims, e->root->dims))
            continue;
        if (node->op == HLO_PAD) {
            add_cut(&cuts, node->attrs->low.at[axis]);
            add_cut(&cuts, node->dims.at[axis] - node->attrs->high.at[axis]);
        }
        int64_t end = 0;
        for (int i = 0;
             node->op == HLO_CONCATENATE && node->attrs->axis == axis && i < node->operand_count;
             i++) {
            end += node->operands[i]->dims.at[axis];
            add_cut(&cuts, end);
        }
    }
    return cuts;
}

static void store_root(struct emitter *e, const struct position *position, const void *context)
{
    (void)context;
    struct position place = *position;
    if (e->coverage == COVERS_ROW)
        place.at[row_axis(e->root)] = e->row;
    emit_store(e, &place, emit_at(e, e->root, &place));
}

/* Whether the box lies wholly in the padding of a root that is a pad. */
static bool is_all_padding(const struct hlo_node *root, const struct nest *box, int axis)
{
    return root->op == HLO_PAD &&
           (box->origin.at[axis] + box->sizes.at[axis] <= root->attrs->low.at[axis] ||
            box->origin.at[axis] >= root->dims.at[axis] - root->attrs->high.at[axis]);
}

/* In a region between the cuts, each pad and concatenation has one source and needs no test. Short
 * rows stay whole, since a vector takes several of them in a fixed pattern. */
static void emit_regions(struct emitter *e, struct nest box, int axis, int budget)
{
    int64_t row = dims_product(dims_slice(box.sizes, axis, MAX_RANK));
    if (axis == box.sizes.count || row <= native_lanes(e->target, box.type)) {
        emit_nest(e, &box);
        return;
    }
    struct cuts cuts = find_cuts(e, axis);
    if (cuts.count - 1 > budget)
        cuts = (struct cuts){{0, box.sizes.at[axis]}, 2};
    for (int i = 1; i < cuts.count; i++) {
        box.origin.at[axis] = cuts.at[i - 1];
        box.sizes.at[axis] = cuts.at[i] - cuts.at[i - 1];
        if (is_all_padding(e->root, &box, axis))
            emit_nest(e, &box);
        else
            emit_regions(e, box, axis + 1,
                         e->root->op == HLO_PAD ? budget : budget / (cuts.count - 1));
    }
}

/* Where a transpose makes long rows of an operand's columns, one row of the result touches more
 * lines than the cache holds. The operand's own rows then go innermost, so that each line is used
 * up. */
static struct dims crossing_axes(const struct emitter *e)
{
    const struct hlo_graph *body = e->request->body;
    for (int id = 0; id < body->nodes.count; id++) {
        const struct hlo_node *node = body->nodes.at[id];
        if (node->op != HLO_TRANSPOSE || !dims_equal(node->dims, e->root->dims) ||
            hlo_bytes(node) <= e->target->l1_bytes)
            continue;
        int axis = dims_find(node->attrs->axes, hlo_rank(node) - 1);
        if (hlo_dim(node, -1) >= LONG_ROW &&
            node->dims.at[axis] >= native_lanes(e->target, node->type))
            return DIMS(axis);
    }
    return NO_DIMS;
}

void generate_loops(struct emitter *e)
{
    if (copy_in_blocks(e, e->root, NULL))
        return;
    struct nest whole = {
        .origin = dims_filled(hlo_rank(e->root), 0),
        .sizes = e->root->dims,
        .inner_axes = crossing_axes(e),
        .type = widest_type(e->request->body),
        .node = e->root,
        .body = store_root,
    };
    int first_cut = e->coverage == COVERS_ROW ? row_axis(e->root) + 1 : 0;
    if (first_cut > 0)
        whole.sizes.at[first_cut - 1] = 1;
    emit_regions(e, whole, first_cut, MOST_REGIONS);
}

struct row {
    int64_t length;
    const struct index *origin;  /* the flat index of its first element */
    const struct hlo_node *node; /* what a pass over it computes */
    struct loop_value *stash;    /* where that goes, unless it is the result */
};

static void visit_row(struct emitter *e, const struct index *columns, const void *context)
{
    const struct row *row = context;
    struct position position =
        position_unflatten(e->ix, index_add(e->ix, row->origin, columns), row->node->dims);
    struct loop_value *value = emit_at(e, row->node, &position);
    if (row->stash)
        access_store(e->ix, row->stash, columns, value);
    else
        emit_store(e, &position, value);
}

/* A mask keeps a reshape from moving past its reduction, so one may lie under it. */
static const struct hlo_node *under_mask(const struct hlo_node *node)
{
    if (node->op != HLO_MASK)
        return node;
    node = node->operands[0];
    return node->op == HLO_RESHAPE ? node->operands[0] : node;
}

/* Whether the node is costly, and both a reduction and another pass over the row need it. */
static bool is_worth_stashing(const struct emitter *e, const struct hlo_node *node, int64_t length)
{
    if (hlo_class_of(node) != HLO_CLASS_ELEMENTWISE || hlo_ops[node->op].cost < COSTLY ||
        node->user_count < 2 || length * dtype_bytes(node->type) > LONGEST_STASH)
        return false;
    const struct hlo_graph *body = e->request->body;
    for (int id = node->id + 1; id < body->nodes.count; id++) {
        const struct hlo_node *user = body->nodes.at[id];
        if (user->op == HLO_REDUCE && under_mask(user->operands[0]) == node)
            return true;
    }
    return false;
}

/* The axis at which the node's rows begin, or -1 if they begin within one. */
static int first_column_axis(const struct hlo_node *node, int64_t row_length)
{
    int axis = hlo_rank(node) - 1;
    while (axis >= 0 && dims_product(dims_slice(node->dims, axis, MAX_RANK)) != row_length)
        axis--;
    return axis;
}

static void visit_columns(struct emitter *e, const struct row *row, int lanes)
{
    int axis = first_column_axis(row->node, row->length);
    const struct index *end = index_constant(e->ix, row->length);
    if (axis >= 0)
        end = index_affine(e->ix, extent_of(e, row->node, axis),
                           row->length / row->node->dims.at[axis], 0);
    emit_vector_loop_to(e, row->length, end, lanes, visit_row, row);
}

/* A band's row may hold many of these. */
static int64_t rows_per_call(const struct emitter *e, int64_t row_length)
{
    return hlo_count(e->root) / row_length / (e->coverage == COVERS_ROW ? row_count(e->root) : 1);
}

/* The rows count as one axis, unless their own axes have limits. */
struct rows {
    int64_t length;
    int axis_count; /* those of the root that they keep; else 0 */
};

static const struct index *row_number(struct emitter *e, const struct rows *rows,
                                      struct position position)
{
    bool is_one_row = e->coverage == COVERS_ROW;
    if (rows->axis_count == 0)
        return is_one_row
                   ? index_scale_add(e->ix, e->row, rows_per_call(e, rows->length), position.at[0])
                   : position.at[0];
    if (is_one_row)
        position.at[row_axis(e->root)] = e->row;
    return position_flatten(e->ix, &position, dims_slice(e->root->dims, 0, rows->axis_count));
}

static void emit_row(struct emitter *e, const struct position *place, const void *context)
{
    const struct hlo_graph *body = e->request->body;
    const struct rows *rows = context;
    struct row row = {.length = rows->length};
    const struct index *number = row_number(e, rows, *place);
    row.origin = index_affine(e->ix, number, row.length, 0);
    bool across_rows = position_lanes(place) > 1;
    int native = native_lanes(e->target, widest_type(body));
    int lanes =
        across_rows || native == 1 ? 1 : (int)min64(ROW_VECTORS * (int64_t)native, MAX_LANES);

    for (int id = 0; id < body->nodes.count; id++) {
        row.node = body->nodes.at[id];
        if (row.node->op == HLO_REDUCE) {
            struct position position = position_unflatten(e->ix, number, row.node->dims);
            emit_at(e, row.node, &position);
        } else if (!across_rows && !e->request->is_frugal &&
                   is_worth_stashing(e, row.node, row.length)) {
            row.stash = emitter_scratch(e, row.length * dtype_bytes(row.node->type));
            visit_columns(e, &row, lanes);
            e->stashes[id] = (struct stash){row.stash, row.origin};
        }
    }
    row.node = e->root;
    row.stash = NULL;
    visit_columns(e, &row, lanes);
    for (int id = 0; id < body->nodes.count; id++)
        e->stashes[id].pointer = NULL;
}

void generate_rows(struct emitter *e, int64_t row_length)
{
    struct rows rows = {row_length, 0};
    struct nest nest = {
        .sizes = DIMS(rows_per_call(e, row_length)),
        .type = widest_type(e->request->body),
        .body = emit_row,
        .context = &rows,
    };
    int axis_count = first_column_axis(e->root, row_length);
    if (has_limited_axis(e, e->root, 0, axis_count)) {
        rows.axis_count = axis_count;
        nest.node = e->root;
        nest.sizes = dims_slice(e->root->dims, 0, axis_count);
        if (e->coverage == COVERS_ROW)
            nest.sizes.at[row_axis(e->root)] = 1;
    }
    emit_nest(e, &nest);
}
