#include "lower/weights/packing.h"

#include "support/integer.h"
#include "target/target.h"

#include <string.h>

int64_t packing_steps(const struct packing *packing)
{
    return ceil_div(packing->span, packing->group);
}

int64_t packing_overlap(const struct packing *packing, int64_t step)
{
    return packing->ends_at_span ? max64((step + 1) * packing->group - packing->span, 0) : 0;
}

int64_t packing_panel_columns(const struct packing *packing)
{
    return packing->vectors * packing->lanes / packing->group;
}

int64_t packing_panel_size(const struct packing *packing)
{
    return packing->runs * packing_steps(packing) * packing->vectors * packing->lanes;
}

int64_t packing_matrix_size(const struct packing *packing)
{
    return packing->runs * packing_steps(packing) *
           round_up(packing->columns * packing->group, packing->lanes);
}

struct packing packing_plainest(struct packing packing)
{
    if (packing.span % packing.group == 0) {
        packing.span *= packing.runs;
        packing.runs = 1;
        packing.ends_at_span = false;
    }
    return packing;
}

/* Spreads one term's columns over the panels of a matrix. */
static void pack_term(const struct packing *packing, char *matrix, const char *columns,
                      int64_t step, int64_t place_in_group, int64_t element)
{
    int64_t width = packing_panel_columns(packing), panel_size = packing_panel_size(packing);
    for (int64_t first = 0; first < packing->columns; first += width) {
        int64_t count = min64(width, packing->columns - first);
        int64_t start = first / width * panel_size +
                        step * round_up(count * packing->group, packing->lanes) + place_in_group;
        int64_t together = packing->group == 1 ? count : 1;
        for (int64_t i = 0; i < count; i += together)
            memcpy(matrix + (start + i * packing->group) * element, columns + (first + i) * element,
                   (size_t)(together * element));
    }
}

struct literal *pack_elements(struct arena *arena, enum dtype type, const void *elements,
                              const struct packing *packing)
{

    int64_t matrix_size = packing_matrix_size(packing), element = dtype_bytes(type);
    struct literal *packed =
        literal_new(arena, type, DIMS(packing->batches * packing->groups, matrix_size));
    if (packing->zero != 0)
        memset(packed->data, (int)packing->zero, literal_bytes(packed));
    const char *columns = elements;
    for (int64_t batch = 0; batch < packing->batches; batch++)
        for (int64_t term = 0; term < packing->runs * packing->span; term++) {
            int64_t within = term % packing->span;
            int64_t step = term / packing->span * packing_steps(packing) + within / packing->group;
            int place =
                (int)(within % packing->group + packing_overlap(packing, within / packing->group));
            place = dot_weight_place(packing->swaps_middle_terms, place);
            for (int64_t group = 0; group < packing->groups; group++) {
                char *matrix = (char *)packed->data +
                               (batch * packing->groups + group) * matrix_size * element;
                pack_term(packing, matrix, columns, step, place, element);
                columns += packing->columns * element;
            }
        }
    if (packing->format == WEIGHTS_AS_TYPED)
        return packed;
    return encode_weights(arena, packed, weight_formats[packing->format], packing->lanes);
}
