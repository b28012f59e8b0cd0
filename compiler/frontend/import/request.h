/* What an import is asked for: a graph, its entry points, and the values of its variables. */
#ifndef TFCC_FRONTEND_IMPORT_REQUEST_H
#define TFCC_FRONTEND_IMPORT_REQUEST_H

#include "frontend/import/size_options.h"
#include "frontend/import/source/source_model.h"

/* The sizes of a tensor that is at hand for an input. They decide those that are left open. */
struct input_example {
    const char *name; /* NULL for the input at its own position */
    struct dims dims;
};

typedef VEC(struct input_example) example_list;

/* What a feed leaves open, the importer finds in the graph. */
struct feed {
    const char *name;
    struct tensor_name tensor;
    enum dtype type;                  /* or DTYPE_NONE */
    struct partial_shape shape;       /* an unknown leading size becomes the batch */
    const char *size_names[MAX_RANK]; /* of the axes whose sizes --dim gives; NULL for the others */
    const char *pinned;               /* the VALUE of --set, which makes it a constant; or NULL */
    const char *alias;                /* the name that a Config gives it, or NULL */
    bool takes_batch; /* its leading size was given as open, whatever the graph says of it */
};

/* The type and the shape are checked, as far as they are given. */
struct fetch {
    const char *name;
    struct tensor_name tensor;
    enum dtype type;
    struct partial_shape shape;
    const char *alias; /* as a feed's */
};

typedef VEC(struct feed) feed_list;

struct entry_point {
    const char *name;
    feed_list feeds;
    VEC(struct fetch) fetches;
    string_list targets;     /* nodes that run for their effects */
    bool feeds_placeholders; /* every other placeholder that is needed is an input too */

    /* Where it comes from a signature, which the options may have cut. */
    string_list signature_nodes; /* those of all its outputs */
    feed_list other_inputs;      /* those that a cut may have made needless */
};

/* A variable that the caller sets: it is state even if only read, and zero if it has no value. */
struct exposed_variable {
    const char *name, *node;
    enum dtype type;            /* or DTYPE_NONE, for the node's */
    struct partial_shape shape; /* adds to the node's */
    bool read_only;
};

struct import_request {
    const char *path; /* for messages */
    const struct source_graph *graph;
    const struct source_model *model; /* which the graph comes from; or NULL */
    VEC(struct entry_point) entries;
    VEC(struct exposed_variable) exposed; /* the module's first variables */
    int64_t batch;                        /* 0 where none was given */
    struct size_options sizes;
    example_list examples;
    string_list assumptions;   /* what was chosen for the user, in words */
    bool takes_trained_ranges; /* as in options.h */
    bool scales_dynamically;   /* likewise */
    bool is_for_microcontroller;
    bool shapes_as_tfcompile; /* a feed may have any rank, and by default has none */

    /* The value of a variable's node, or NULL if it has none. It is asked
     * only for variables that are used, and may raise an error. The function may be NULL. */
    const struct literal *(*initial_value)(void *context, const struct source_node *variable);
    void *context;
};

#endif
