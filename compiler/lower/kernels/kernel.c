/* Chooses the generator for a fusion. It and bands.c call each other by design: a band is a kernel,
 * and so is each of its stages. */
#include "lower/kernels/kernel.h"

#include "lower/emit/arithmetic.h"
#include "lower/emit/extent.h"
#include "lower/kernels/bands.h"
#include "lower/kernels/description.h"
#include "lower/kernels/generators.h"
#include "lower/kernels/kernel_cache.h"
#include "lower/products/attention.h"
#include "lower/products/banded.h"
#include "lower/products/blis.h"
#include "lower/products/contraction.h"
#include "lower/products/planar.h"
#include "lower/products/sparse.h"
#include "lower/products/winograd.h"
#include "passes/anchor.h"
#include "passes/fusion/fusion_form.h"
#include "passes/memory/band_form.h"
#include "passes/tile_rules.h"

/* A kernel's work is counted in bytes moved. */
enum {
    OPERATIONS_PER_BYTE = 2, /* a multiply-add counts as one byte */
    /* Less is done in a few microseconds, on data that another core would first have to fetch. */
    LEAST_SPLIT_L1_FILLS = 6,
};

bool kernel_updates(const struct hlo_graph *body)
{
    return hlo_class_of(body->results.at[0]) == HLO_CLASS_UPDATE;
}

bool kernel_is_worth_splitting(const struct hlo_graph *body, const struct target *target)
{
    const double least_work = LEAST_SPLIT_L1_FILLS * (double)target->l1_bytes;
    if (is_band(body) && rows_reduction(body->results.at[0]->attrs->graphs[0]))
        return false;
    /* A sort has a task for each row, and scratch memory for each thread. */
    const struct hlo_node *root = fusion_root(body);
    if (root->op == HLO_SORT && hlo_count(root) == hlo_dim(root, -1))
        return false;
    struct kernel_work work = kernel_work(body);
    return body->results.at[0]->op != HLO_SCATTER && !hlo_changes_layout(body->results.at[0]) &&
           work.operations / OPERATIONS_PER_BYTE + work.bytes >= least_work;
}

/* Returns the kind of kernel, or NULL where no generator of tiles suits. */
static const char *generate_tiles(struct emitter *e, const struct hlo_node *anchor)
{
    if (is_channelwise(anchor)) {
        const char *kind = anchor->op == HLO_CONVOLUTION ? "depthwise" : "pool";
        return generate_channelwise(e, anchor) ? kind : NULL;
    }
    if (generate_banded(e, anchor))
        return "banded";
    if (e->request->options->uses_blis && !has_limited_axis(e, anchor, 0, hlo_rank(anchor)) &&
        generate_blis(e, anchor))
        return "blis";
    if (generate_sparse(e, anchor))
        return "sparse";
    /* A close call goes to the method that rounds less and keeps the weights small. */
    const double winograd_handicap = 1.1;
    struct contraction_plan direct = plan_contraction(e, anchor);
    struct winograd_plan winograd = plan_winograd(e, anchor);
    if (winograd.cycles * winograd_handicap < direct.cycles) {
        generate_winograd(e, &winograd);
        return "winograd";
    }
    if (!direct.anchor)
        return NULL;
    generate_contraction(e, &direct);
    return hlo_ops[anchor->op].name;
}

static const char *generate_root(struct emitter *e)
{
    switch (e->root->op) {
    case HLO_FUSION:
        generate_band(e);
        return "band";
    case HLO_DYNAMIC_UPDATE:
        generate_dynamic_update(e);
        return "update";
    case HLO_SCATTER:
        generate_scatter(e);
        return "scatter";
    case HLO_SCAN:
        generate_scan(e);
        return "scan";
    case HLO_COMPACT:
    case HLO_SPREAD:
        generate_layout_change(e);
        return hlo_ops[e->root->op].name;
    case HLO_FFT:
        generate_fft(e);
        return "fft";
    case HLO_SORT:
        generate_sort(e);
        return "sort";
    default:
        break;
    }
    const struct hlo_node *reduce =
        e->coverage == COVERS_ROW ? rows_reduction(e->request->body) : NULL;
    if (reduce) {
        generate_totals(e, reduce);
        return "totals";
    }
    if (generate_attention(e))
        return "attention";
    const struct hlo_node *anchor = fusion_anchor(e->request->body);
    if (anchor && generate_planar(e, anchor))
        return "planar";
    const char *kind = anchor && suits_tiles(anchor, e->target) ? generate_tiles(e, anchor) : NULL;
    if (kind)
        return kind;
    int64_t row_length = fusion_row_length(e->request->body);
    if (row_length > 0) {
        generate_rows(e, row_length);
        return "rows";
    }
    generate_loops(e);
    return "loop";
}

/* In a kernel for one row, whether the root has that row and it is needed. NULL if it always is. */
static struct loop_value *needs_root_row(struct emitter *e)
{
    if (e->coverage != COVERS_ROW || rows_reduction(e->request->body))
        return NULL;
    struct indexer *ix = e->ix;
    int axis = row_axis(e->root);
    const struct index *row =
        e->mask ? index_scale_add(ix, e->starts[axis], -1, e->result_row) : e->row;
    const struct index *rows_left = index_scale_add(ix, row, -1, extent_of(e, e->root, axis));
    struct loop_value *has_begun = index_within(ix, row, 0, INT64_MAX);
    return emit_both(e->b, has_begun, index_within(ix, rows_left, 1, INT64_MAX));
}

static const char *generate_needed_root(struct emitter *e)
{
    if (e->mask && e->root->op == HLO_PARAMETER &&
        e->request->operands[e->root->attrs->index].is_in_result)
        return "mask";
    struct loop_value *is_needed = needs_root_row(e);
    if (is_needed)
        loop_if(e->b, is_needed);
    const char *kind = generate_root(e);
    if (is_needed)
        loop_end(e->b);
    return kind;
}

/* Any thread's last tile may reach into a mask's rim, so that waits for all of them. */
static const char *generate(struct emitter *e)
{
    struct loop_function *function = e->b->function;
    function->has_closing_call = e->mask && e->coverage == COVERS_THREAD_PART;
    if (function->has_closing_call)
        loop_if(e->b, loop_with_int(e->b, LOOP_NE, function->arguments.at[0], CLOSING_TASK));
    const char *kind = generate_needed_root(e);
    if (function->has_closing_call)
        loop_else(e->b);
    if (e->mask)
        generate_rim(e);
    if (function->has_closing_call)
        loop_end(e->b);
    return kind;
}

struct kernel kernel_generate(struct arena *arena, const struct kernel_request *request)
{
    struct emitter *e = emitter_new(arena, request);
    e->kernel.function->name = generate(e);
    return e->kernel;
}

struct kernel kernel_for(const struct kernel_request *request)
{
    struct arena *arena = request->cache->code->arena, home = {.diag = arena->diag};
    struct kernel kernel = kernel_generate(&home, request);
    kernel.arguments.at = arena_copy(arena, kernel.arguments.at,
                                     (size_t)kernel.arguments.count * sizeof *kernel.arguments.at);
    kernel.function = kernel_cache_intern(request->cache, &home, kernel.function, request->body);
    arena_free(&home);
    return kernel;
}
