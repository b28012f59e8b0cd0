/* The frontend: a model's files in, HLO out. */
#ifndef TFCC_FRONTEND_FRONTEND_H
#define TFCC_FRONTEND_FRONTEND_H

#include "hlo/graph.h"
#include "support/text.h"

/* The sizes of a tensor that is at hand for an input. They decide those that are left open. */
struct input_example {
    const char *name; /* NULL for the input at its own position */
    struct dims dims;
};

typedef VEC(struct input_example) example_list;

/* The command line's words, unparsed. */
struct import_options {
    const char *model_path;
    const char *config_path;     /* or NULL */
    const char *checkpoint_path; /* or NULL */
    const char *tags;            /* of a SavedModel's graph, as "serve,gpu"; or NULL */
    string_list inputs;          /* NAME[:INDEX][=D0,D1,...] */
    string_list outputs;         /* NAME[:INDEX] */
    string_list pins;            /* NAME=VALUE */
    string_list signatures;
    example_list examples;
    int64_t batch;             /* 0 where none was given */
    bool takes_trained_ranges; /* FakeQuant nodes only clamp, since real codes will do the rounding
                                */

    bool for_class;                /* see class_import.h */
    const char *variables_to_feed; /* for a signature's class: "all", nodes, or NULL */
};

/* Bytewise. */
void sort_names(string_list names);

/* Raises an error if a word is malformed, whatever the model. */
void check_import_options(struct arena *arena, const struct import_options *options);

/* Reports every obstacle on the arena's diag, and then raises. */
struct hlo_module *import_model(struct arena *arena, const struct import_options *options);

#endif
