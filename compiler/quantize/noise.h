/* How far a quantized model's tensors are from the float model's. */
#ifndef TFCC_QUANTIZE_NOISE_H
#define TFCC_QUANTIZE_NOISE_H

#include "quantize/grid.h"
#include "quantize/report.h"
#include "quantize/watches.h"

struct moments {
    double count, sum, squares; /* of the float values */
    double error_squares;
};

/* A zeroed one is empty, here and below. It keeps a few of each tensor's elements. */
struct layer_noise {
    struct moments moments;
    VEC(float) expected; /* in this call, of which each round of a loop adds more */
    int compared;
};

void layer_noise_next_call(struct layer_noise *noise);
void layer_noise_expect(struct arena *arena, struct layer_noise *noise, const struct watch *watch,
                        const float *exact);
void layer_noise_compare(struct layer_noise *noise, const struct watch *watch,
                         const float *rounded);

/* `module` is the float one, with its watches. `noises` is by watch. */
void rank_layers(const struct hlo_module *module, const struct watch_list *watches,
                 const struct layer_noise *noises, struct quantize_report *report);

struct output_noise {
    struct moments moments;
    double *element_sums; /* over the calls */
    int64_t element_count;
    double largest;
    int64_t rows, agreeing_rows;
};

/* `grid` is that of `rounded`, if it holds codes. */
void output_noise_add(struct arena *arena, struct output_noise *noise, const struct literal *exact,
                      const struct literal *rounded, struct grid grid);
struct output_error output_error_of(const struct output_noise *noise, const char *name);

#endif
