#include "passes/attention_form.h"

#include "hlo/mask.h"
#include "passes/anchor.h"
#include "passes/masked_terms.h"

/* With less, separate kernels are as quick, and need about as little memory. */
enum { FEWEST_QUERIES = 8, FEWEST_KEYS = 32 };

enum { WIDEST_STEP_BYTES = 4 }; /* a step's value may take the place of a score */

bool has_attention_kernel(const struct target *target)
{
    return !target->is_microcontroller;
}

int attention_step(const struct attention *attention, const struct hlo_node *node)
{
    int place = attention->step_count - 1;
    while (place >= 0 && attention->steps[place] != node)
        place--;
    return place;
}

bool is_wide_step(const struct attention *attention, const struct hlo_node *step)
{
    return hlo_count(step) == hlo_count(attention->mix->operands[attention->side]);
}

int64_t attention_keys(const struct attention *attention)
{
    return anchor_terms(attention->mix);
}

static bool can_be_step(const struct attention *attention, const struct hlo_node *node)
{
    int64_t rows = hlo_count(attention->mix->operands[attention->side]) / attention_keys(attention);
    if (!is_wide_step(attention, node) && hlo_count(node) != rows)
        return false;
    return hlo_class_of(node) == HLO_CLASS_ELEMENTWISE || node->op == HLO_RESHAPE ||
           node->op == HLO_TRANSPOSE || node->op == HLO_BROADCAST || node->op == HLO_REDUCE ||
           hlo_masks_in_place(node) || (node->op == HLO_DOT && is_wide_step(attention, node));
}

/* Lists all that could be steps, back to the dots. Fails if they are too many. */
static bool list_candidates(struct attention *attention, struct hlo_node *node, int depth)
{
    if (!can_be_step(attention, node) || attention_step(attention, node) >= 0)
        return true;
    for (int i = 0; i < node->operand_count && node->op != HLO_DOT; i++)
        if (depth == MOST_ATTENTION_STEPS ||
            !list_candidates(attention, node->operands[i], depth + 1))
            return false;
    if (attention->step_count == MOST_ATTENTION_STEPS)
        return false;
    attention->steps[attention->step_count++] = node;
    return true;
}

static int reads_of_steps(const struct attention *attention, const struct hlo_node *node)
{
    int reads = 0;
    for (int i = 0; i < node->operand_count; i++)
        reads += attention_step(attention, node->operands[i]) >= 0;
    return reads;
}

/* Of several dots, as where positions have scores of their own, the last gives the scores. */
static void keep_dependent_steps(struct attention *attention)
{
    const struct attention all = *attention;
    attention->step_count = 0;
    for (int i = 0; i < all.step_count; i++)
        if (all.steps[i]->op == HLO_DOT && !all.steps[i]->operands[1]->is_known) {
            attention->scores = attention->steps[0] = all.steps[i];
            attention->step_count = 1;
        }
    for (int i = 0; i < all.step_count; i++)
        if (all.steps[i]->op != HLO_DOT && reads_of_steps(attention, all.steps[i]) > 0)
            attention->steps[attention->step_count++] = all.steps[i];
}

static bool is_private(const struct attention *attention)
{
    int outside = -1 - (attention->row_factor != NULL);
    for (int i = 0; i < attention->step_count; i++)
        outside += attention->steps[i]->user_count - reads_of_steps(attention, attention->steps[i]);
    return outside == 0;
}

static bool has_softmax_like_steps(const struct attention *attention)
{
    bool reduces = false;
    for (int i = 0; i < attention->step_count; i++) {
        if (dtype_bytes(attention->steps[i]->type) > WIDEST_STEP_BYTES)
            return false;
        reduces |= attention->steps[i]->op == HLO_REDUCE;
    }
    return reduces && attention_step(attention, attention->mix->operands[attention->side]) >= 0 &&
           (!attention->row_factor || attention_step(attention, attention->row_factor) >= 0);
}

/* The kernel copies one head's keys and values, and its result lives beside its operands. Each of
 * those then takes at most half the room that the scores would. */
static bool saves_memory(const struct attention *attention)
{
    int64_t keys = attention_keys(attention);
    int64_t width = hlo_dim(attention->mix, -1 - attention->side);
    return keys >= 2 * width &&
           hlo_count(attention->scores) / keys >= 2 * (anchor_terms(attention->scores) + width);
}

static bool find_steps(struct attention *attention)
{
    const struct hlo_node *mix = attention->mix;
    if (mix->op != HLO_DOT || mix->operands[!attention->side]->is_known ||
        attention_keys(attention) < FEWEST_KEYS ||
        hlo_dim(mix, attention->side - 2) < FEWEST_QUERIES)
        return false;
    if (!list_candidates(attention, mix->operands[attention->side], 0) ||
        (attention->row_factor && !list_candidates(attention, attention->row_factor, 0)))
        return false;
    keep_dependent_steps(attention);
    return has_softmax_like_steps(attention) && saves_memory(attention);
}

static bool is_float_product(const struct hlo_node *dot)
{
    return dot->type == DTYPE_F32 && has_one_type(dot);
}

static bool is_byte_product(const struct hlo_node *dot)
{
    return dot->type == DTYPE_S32 && dtype_bytes(dot->operands[0]->type) == 1 &&
           dot->operands[0]->type != DTYPE_BOOL && dot->operands[1]->type == DTYPE_S8 &&
           dot->attrs->weight_offset == 0;
}

static bool suits_kernel(const struct hlo_node *dot)
{
    return is_float_product(dot) || is_byte_product(dot);
}

bool find_attention(const struct hlo_node *mix, bool must_be_private, struct attention *found)
{
    for (int side = 0; side < 2 && mix->op == HLO_DOT && is_float_product(mix); side++) {
        *found = (struct attention){.mix = mix, .side = side, .result = mix};
        if (find_steps(found) && suits_kernel(found->scores) &&
            (!must_be_private || is_private(found)))
            return true;
    }
    return false;
}

/* The kernel stops at the real number of keys, and so must find every sum and mask to end there. */
static bool is_upright(const struct attention *attention, const struct hlo_node *step)
{
    struct dims wide = attention->mix->operands[0]->dims;
    int last = wide.count - 1;
    const struct hlo_node *length = real_term_count(attention->mix, last);
    if (!dims_equal(step->dims, is_wide_step(attention, step) ? wide : dims_remove(wide, last)))
        return false;
    switch (step->op) {
    case HLO_BROADCAST:
        return dims_equal(step->attrs->axes, dims_range(0, last));
    case HLO_REDUCE:
        return dims_equal(step->attrs->axes, DIMS(last)) && real_term_count(step, last) == length;
    case HLO_MASK:
        return is_wide_step(attention, step) && dims_equal(step->attrs->axes, DIMS(last)) &&
               masked_length(step, last) == length;
    default:
        return step->op != HLO_RESHAPE && step->op != HLO_TRANSPOSE;
    }
}

static void find_row_factor(struct attention *attention)
{
    const struct hlo_node *result = attention->result;
    if (result->op != HLO_MUL)
        return;
    const struct hlo_node *sums = result->operands[0], *factors = result->operands[1];
    if (sums->op != HLO_CONVERT || sums->user_count > 1 || sums->operands[0]->user_count > 1 ||
        factors->op != HLO_BROADCAST || factors->user_count > 1 ||
        !dims_equal(factors->attrs->axes, dims_range(0, hlo_rank(result) - 1)))
        return;
    attention->mix = sums->operands[0];
    attention->row_factor = factors->operands[0];
}

static bool ends_attention(const struct hlo_node *result, struct attention *found)
{
    if (result->op != HLO_DOT && result->op != HLO_MUL)
        return false;
    *found = (struct attention){.mix = result, .result = result};
    find_row_factor(found);
    return find_steps(found);
}

bool find_upright_attention(const struct hlo_node *result, const struct target *target,
                            struct attention *found)
{
    bool is_found = has_attention_kernel(target) && ends_attention(result, found) &&
                    is_private(found) && suits_kernel(found->mix) && suits_kernel(found->scores);
    for (int i = 0; is_found && i < found->step_count; i++)
        is_found = is_upright(found, found->steps[i]);
    return is_found;
}

/* No other fusion has two dots. It is not checked again, since a mask's filler may by now be an
 * operand of the kernel. */
bool fusion_attention(const struct hlo_graph *body, struct attention *found)
{
    for (int id = body->nodes.count - 1; id >= 0; id--)
        if (ends_attention(body->nodes.at[id], found))
            return true;
    return false;
}
