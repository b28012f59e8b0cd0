/* The options that choose what is imported, and the parsing of their words. */
#ifndef TFCC_FRONTEND_IMPORT_OPTIONS_H
#define TFCC_FRONTEND_IMPORT_OPTIONS_H

#include "frontend/import/request.h"

/* The command line's words, unparsed. */
struct import_options {
    const char *model_path;
    const char *config_path;     /* or NULL */
    const char *checkpoint_path; /* or NULL */
    const char *tags;            /* of a SavedModel's graph, as "serve,gpu"; or NULL */
    string_list inputs;          /* NAME[:INDEX][=D0,D1,...] */
    string_list outputs;         /* NAME[:INDEX] */
    string_list pins;            /* NAME=VALUE */
    string_list dims;            /* NAME=N or NAME=LO..HI */
    string_list max_dims;        /* N or NODE=N */
    string_list signatures;
    example_list examples;
    int64_t batch;             /* 0 where none was given */
    bool takes_trained_ranges; /* FakeQuant nodes only clamp, since real codes will do the rounding
                                */

    bool will_quantize;      /* in any mode */
    bool scales_dynamically; /* each picture gets a scale from all its elements */

    bool is_for_microcontroller; /* the driver knows this from the target */

    bool for_class;                /* for tfcompile's C++ class */
    const char *variables_to_feed; /* for a signature's class: "all", nodes, or NULL */
};

/* Raises an error if a word is malformed, whatever the model. */
void check_import_options(struct arena *arena, const struct import_options *options);

/* The words of --input and of --set. The feed's name is all that stands before the last "=". */
struct feed parse_input_option(struct arena *arena, const struct source_graph *graph,
                               const char *word);
struct feed parse_pin_option(struct arena *arena, const struct source_graph *graph,
                             const char *word);

/* Whether its first size is open. */
bool opens_batch(struct partial_shape shape);

#endif
