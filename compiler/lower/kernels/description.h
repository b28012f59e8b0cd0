/* What a kernel computes, in numbers and in words, as its fusion tells. */
#ifndef TFCC_LOWER_KERNELS_DESCRIPTION_H
#define TFCC_LOWER_KERNELS_DESCRIPTION_H

#include "hlo/graph.h"

struct kernel_work {
    double operations; /* two for each product as the model states it; else one for each op */
    double bytes;      /* of its operands and its result */
};

struct kernel_work kernel_work(const struct hlo_graph *body);

/* Of its dots and convolutions, as the model states them. */
double kernel_multiply_adds(const struct hlo_graph *body);

/* Its anchor's operands and window, or else its result: "[1,7,7,8] * [3,3,8,16] /2". */
const char *kernel_shape_text(struct arena *arena, const struct hlo_graph *body);

typedef VEC(const char *) source_list;

/* The model's nodes that it computes, each once, its anchor's first. */
source_list kernel_sources(struct arena *arena, const struct hlo_graph *body);
const char *kernel_sources_text(struct arena *arena, const struct hlo_graph *body, int most);

/* NULL if it has none. */
static inline const char *kernel_first_source(struct arena *arena, const struct hlo_graph *body)
{
    source_list sources = kernel_sources(arena, body);
    return sources.count > 0 ? sources.at[0] : NULL;
}

#endif
