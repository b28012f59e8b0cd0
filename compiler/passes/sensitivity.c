#include "passes/sensitivity.h"

#include "hlo/fft.h"
#include "passes/match.h"
#include "passes/weight_kinds.h"

/* A smaller constant is more likely an epsilon, which leaves noise beside it to be magnified. */
static const double least_bias = 1e-2;

bool magnifies(const struct hlo_node *node, int operand)
{
    switch (node->op) {
    case HLO_FLOOR:
    case HLO_CEIL:
    case HLO_ROUND:
    case HLO_REM:
    case HLO_SQRT:
    case HLO_LOG:
    case HLO_LOG1P:
    case HLO_POW:
    case HLO_ATAN2:
    case HLO_BITCAST:
    case HLO_WHILE:
    case HLO_CONDITIONAL:
        return true;
    case HLO_DIV:
        return operand == 1;
    default:
        return !dtype_is(node->type, TYPES_INEXACT);
    }
}

bool is_sum(const struct hlo_node *node)
{
    return hlo_class_of(node) == HLO_CLASS_CONTRACTION || node->op == HLO_FFT ||
           (hlo_class_of(node) == HLO_CLASS_REDUCTION && node->attrs->combiner == HLO_ADD);
}

bool is_entry(const struct hlo_graph *graph)
{
    for (int i = 0; i < graph->module->entries.count; i++)
        if (graph->module->entries.at[i]->graph == graph)
            return true;
    return false;
}

static bool has_inexact_weights(const struct hlo_node *node)
{
    for (int i = 0; i < 2 && hlo_class_of(node) == HLO_CLASS_CONTRACTION; i++)
        if (node->operands[i]->is_known)
            return !has_round_weights(node, i);
    return false;
}

/* Whether its result is rounded for nearly every operand, however exact that is. */
static bool always_rounds(const struct hlo_node *node)
{
    switch (node->op) {
    case HLO_EXP:
    case HLO_EXPM1:
    case HLO_TANH:
    case HLO_LOGISTIC:
    case HLO_ERF:
    case HLO_SIN:
    case HLO_COS:
        return true;
    case HLO_FFT: /* the roots of a shorter one may all be 1, i, -1 and -i */
        return fft_length(node) > 4;
    default:
        return has_inexact_weights(node);
    }
}

static bool moves_zeros_away(const struct hlo_node *node)
{
    if (node->op == HLO_ADD || node->op == HLO_SUB)
        return magnitudes_of(node->operands[1]).least >= least_bias;
    return node->op == HLO_EXP || node->op == HLO_LOGISTIC || node->op == HLO_COS;
}

/* What a node asks of its operands, for the sake of its own users. */
static struct sensitivity passed_on(const struct hlo_node *node, struct sensitivity own)
{
    bool can_cancel = node->op == HLO_ADD || node->op == HLO_SUB || is_sum(node);
    bool is_brittle = own.is_brittle && !is_sum(node);
    bool wants_exact = own.must_stay_exact || (own.must_keep_zeros && can_cancel);
    return (struct sensitivity){
        .is_brittle = is_brittle,
        .must_stay_exact = is_brittle || (wants_exact && !always_rounds(node)),
        .must_keep_zeros = own.must_keep_zeros && !moves_zeros_away(node),
    };
}

static void require(struct sensitivity *sensitivity, struct sensitivity more)
{
    sensitivity->is_brittle |= more.is_brittle;
    sensitivity->must_stay_exact |= more.must_stay_exact;
    sensitivity->must_keep_zeros |= more.must_keep_zeros;
}

struct sensitivity *find_sensitivity(const struct hlo_graph *graph)
{
    const struct sensitivity utmost = {true, true, true}, of_output = {.must_stay_exact = true};
    struct sensitivity *found =
        ARENA_ARRAY(graph->module->arena, struct sensitivity, graph->nodes.count);
    for (int i = 0; i < graph->results.count; i++)
        found[graph->results.at[i]->id] = is_entry(graph) ? of_output : utmost;
    for (int i = graph->nodes.count - 1; i >= 0; i--) {
        const struct hlo_node *node = graph->nodes.at[i];
        if (node->is_known)
            continue;
        struct sensitivity asked = passed_on(node, found[i]);
        for (int j = 0; j < node->operand_count; j++)
            require(&found[node->operands[j]->id], magnifies(node, j) ? utmost : asked);
    }
    return found;
}
