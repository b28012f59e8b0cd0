/* Loops over a box of positions, vectorized in whichever way measures cheapest. */
#ifndef TFCC_LOWER_EMIT_NEST_H
#define TFCC_LOWER_EMIT_NEST_H

#include "lower/emit/emitter.h"

/* It is also called on trial emitters, so it keeps no state of its own. */
typedef void nest_body(struct emitter *e, const struct position *position, const void *context);

struct nest {
    struct dims origin, sizes; /* no origin means zeros */
    int first_vector_axis;     /* the axes before it are visited in order, one position at a time */
    struct dims inner_axes; /* these go inside the loop over vectors, unless they are part of it */
    enum dtype type;        /* of most values in the body */
    const struct hlo_node *node; /* whose extents end the loops, axis for axis; or NULL */
    nest_body *body;
    const void *context;
};

/* Only outside any loop. */
void emit_nest(struct emitter *e, const struct nest *nest);

/* Calls the body for consecutive runs of `lanes` indices below `length`, and then for the rest. */
typedef void vector_body(struct emitter *e, const struct index *indices, const void *context);
void emit_vector_loop(struct emitter *e, int64_t length, int lanes, vector_body *body,
                      const void *context);

/* The same, but it leaves out the runs that begin at `end` or later. */
void emit_vector_loop_to(struct emitter *e, int64_t length, const struct index *end, int lanes,
                         vector_body *body, const void *context);

/* The same, but only this thread's part of the runs if `is_split`. */
void emit_split_vector_loop(struct emitter *e, int64_t length, const struct index *end, int lanes,
                            bool is_split, vector_body *body, const void *context);

/* The same for a run-time range, and for no index outside it. The rest goes one at a time. */
void emit_exact_loop(struct emitter *e, struct index_range range, int lanes, vector_body *body,
                     const void *context);

#endif
