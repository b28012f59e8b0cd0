/* Passes made of small local rules, and the engine that applies them. */
#ifndef TFCC_PASSES_RULES_H
#define TFCC_PASSES_RULES_H

#include "hlo/graph.h"

/* For a rule that is offered every elementwise op. */
#define ANY_ELEMENTWISE HLO_OP_COUNT

/* A value is brittle if its last bit or the sign of its zero can decide much, as where it is
 * rounded, compared or divided by. Known values count as brittle, so that they fold as written. */
enum rule_scope { EVERYWHERE, UNLESS_BRITTLE };

/* A table of rules ends with a zeroed one. */
struct rule {
    enum hlo_op op;
    /* Returns the node's replacement, or NULL. No value that it meets is empty. */
    struct hlo_node *(*apply)(struct hlo_graph *graph, struct hlo_node *node);
    enum rule_scope scope;
};

/* Rewrites every graph by the first rule that applies, until none does or a bounded amount of work
 * for each node is spent. The list of tables ends with NULL. */
void apply_rules(struct hlo_module *module, const struct rule *const *tables);

#endif
