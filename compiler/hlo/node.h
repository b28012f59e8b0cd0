/* HLO: graphs of ops on tensors whose shapes are fixed, once they are imported. This has the data
 * and what reads it, and graph.h has what adds to it. */
#ifndef TFCC_HLO_NODE_H
#define TFCC_HLO_NODE_H

#include "hlo/literal.h"
#include "hlo/op.h"
#include "hlo/size.h"
#include "support/integer.h"
#include "support/map.h"
#include "support/vec.h"

/* No tensor has more elements, so that sizes in bytes and their sums cannot overflow. */
#define HLO_MAX_ELEMENTS (INT64_C(1) << 40)

/* Why a run stopped. Generated code returns these numbers, so they never change. */
enum hlo_failure {
    HLO_FAILURE_MISALIGNED_ARENA = 1,
    HLO_FAILURE_ASSERTION = 2,
    HLO_FAILURE_NOT_FINITE = 3,
    HLO_FAILURE_INDEX_OUT_OF_RANGE = 4,
    HLO_FAILURE_DIVISION_BY_ZERO = 5,
    HLO_FAILURE_INVALID_ARGUMENT = 6, /* such as a singular matrix */
    HLO_FAILURE_UNSUPPORTED_CPU = 7,
    HLO_FAILURE_NO_ENTROPY = 8,
    HLO_FAILURE_SIZE_OUT_OF_BOUNDS = 9,
    HLO_FAILURE_SIZE_MISMATCH = 10,
};

/* ops.def says which fields an op uses. The others are zero. */
struct hlo_attrs {
    struct dims axes, low, high, strides, window, dilations, input_dilations;
    int64_t axis, batch_rank, groups, padding_value, weight_offset, index, code;
    bool descending, inverse, allows_winograd;
    enum hlo_op combiner;
    const struct literal *literal;
    struct hlo_graph **graphs;
    int graph_count;
};

struct hlo_node {
    enum hlo_op op;
    enum dtype type; /* DTYPE_NONE for a while, a conditional, a check and a watch */
    struct dims dims;
    struct hlo_node **operands;
    int operand_count;
    const struct hlo_attrs *attrs; /* never NULL */
    const char *source;            /* the name of the model's node that it came from, or NULL */

    struct hlo_graph *graph;
    int id;                      /* its position in the graph, and so an index for side tables */
    int user_count;              /* uses as an operand or a result */
    bool is_known;               /* it depends on no parameter, so hlo_known_value can compute it */
    const struct literal *value; /* private to hlo_known_value */
};

typedef VEC(struct hlo_node *) hlo_node_list;

struct hlo_graph {
    struct hlo_module *module;
    hlo_node_list nodes; /* each after its operands */
    hlo_node_list parameters, results;

    /* By id: the part that is needed of each value of a fusion's body, or of each parameter of any
     * other graph. NULL if it is all of every one. See passes/fusion/live_box.h. */
    const struct live_box *live;

    /* While a subgraph is being built, it may use the values of the graphs around it. */
    struct hlo_graph *outer;
    hlo_node_list captures; /* values of `outer`, for the last parameters */
    struct map captured;    /* from such a value to its stand-in here */
};

/* State: a tensor that keeps its value from one run to the next. */
struct hlo_variable {
    const char *name;
    const struct literal *initial;
    bool takes_seed; /* it is a u64, the place of a random op that has no seed in its stream */
};

/* A variable whose buffer the caller of a C++ class supplies. One that is never written is an
 * input, after the others. */
struct hlo_supplied {
    bool is_input, is_read_only;
    int index; /* among the inputs, or else among the variables */
};

/* An integer q stands for scale * (q - zero_point). A zeroed one says that it is only an integer.
 */
struct hlo_scale {
    float scale;
    int32_t zero_point;
};

typedef VEC(struct hlo_scale) hlo_scale_list;

/* An entry point. Its graph's parameters are the inputs and then every variable of the module; its
 * results are the outputs and then every variable's new value. */
struct hlo_entry {
    const char *name; /* the signature's key; "" for a graph that has none */
    struct hlo_graph *graph;
    VEC(const char *) input_names, output_names;
    hlo_scale_list input_scales, output_scales; /* as the model states them; these may end early */

    /* Where some input or output has a size that is decided at run time, the first half of each
     * list is the tensors, dense in buffers of their bounds. The second half is their sizes, as s64
     * vectors. These are then the tensors' symbolic shapes; otherwise they are NULL. */
    const struct dims *input_sizes, *output_sizes;
};

struct hlo_module {
    struct arena *arena;
    struct diag *diag;
    VEC(struct hlo_entry *) entries;
    VEC(struct hlo_variable) variables;
    VEC(struct hlo_supplied) supplied;
    const char *source;            /* given to each new node */
    VEC(const char *) assumptions; /* what the importer chose where the user had not, in words */
    struct map shared_weights;     /* private to passes/shared_layers.c */
    bool is_for_microcontroller;   /* so compositions favour little code and memory over speed */
    bool has_trained_ranges;       /* clamps stand where it rounded to 8 bits in training */

    struct sizes sizes;
    int64_t default_size_bound; /* for a size that nothing else bounds; 0 if there is none */
    struct map element_sizes;   /* private to sizes/tensor_sizes.c */
    struct map value_facts;     /* private to sizes/value_facts.c */

    /* A small file can ask for any amount of work. These bound it; see docs/limits.md. */
    int64_t model_bytes; /* that were read; they pay for the work of hlo_known_value */
    int64_t known_work_done;
    int64_t nodes_made; /* counting those that were thrown away */
    int64_t most_nodes; /* 0 for no limit */
};

static inline struct sizes *hlo_sizes(const struct hlo_graph *graph)
{
    return &graph->module->sizes;
}

/* Whether its shape, an operand's shape or an attribute has a symbolic size. */
bool hlo_has_symbolic_size(const struct hlo_node *node);

/* Whether it is, or contains, a check, a watch or the binding of a size. */
bool hlo_has_effect(const struct hlo_node *node);

bool hlo_same_shape(const struct hlo_node *a, const struct hlo_node *b); /* type and sizes */
const char *hlo_shape_text(const struct hlo_node *node);                 /* "float32[1,2,3]" */

/* Raises an error, with the remedy, if any of the sizes is symbolic. `what` names them. */
void hlo_require_fixed(const struct hlo_graph *graph, struct dims sizes, const char *what);

static inline int hlo_rank(const struct hlo_node *node)
{
    return node->dims.count;
}

/* A negative axis counts from the end. An axis that the node lacks raises an error. */
int64_t hlo_dim(const struct hlo_node *node, int axis);

/* With a symbolic size, this and hlo_bytes are 0 or huge. size_product gives the real count. */
static inline int64_t hlo_count(const struct hlo_node *node)
{
    return dims_product(node->dims);
}

static inline int64_t hlo_bytes(const struct hlo_node *node)
{
    return saturating_mul(hlo_count(node), dtype_bytes(node->type));
}

static inline bool hlo_changes_layout(const struct hlo_node *node)
{
    return node->op == HLO_COMPACT || node->op == HLO_SPREAD;
}

static inline enum hlo_class hlo_class_of(const struct hlo_node *node)
{
    return hlo_ops[node->op].class;
}

#endif
