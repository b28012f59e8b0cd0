#include "lower/emit/packed_reading.h"

#include "lower/emit/access.h"
#include "lower/emit/arithmetic.h"
#include "lower/emit/index_range.h"
#include "support/integer.h"

bool can_read_packed(const struct packed_weights *weights)
{
    const struct packing *packing = &weights->packing;
    return !weights->is_transformed && packing->batches == 1 && packing->groups == 1 &&
           packing->span % packing->group == 0 && !packing->swaps_middle_terms &&
           packing->format == WEIGHTS_AS_TYPED;
}

/* From the panels of that width, which begin at `first_panel`. */
static struct loop_value *read_panels(struct indexer *ix, struct loop_value *memory,
                                      const struct packed_weights *weights,
                                      const struct index *term, const struct index *column,
                                      int64_t first_panel, int64_t width)
{
    const struct packing *packing = &weights->packing;

    struct index_division panel = index_divide(ix, column, width);
    struct index_division step = index_divide(ix, term, packing->group);
    int64_t panel_size = packing_panel_size(packing);
    const struct index *offset =
        index_affine(ix, panel.quotient, panel_size, first_panel * panel_size);
    offset = index_scale_add(ix, step.quotient, round_up(width * packing->group, packing->lanes),
                             offset);
    offset = index_scale_add(ix, panel.remainder, packing->group, offset);
    return access_load(ix, memory, storage_type(weights->packed->type),
                       index_add(ix, offset, step.remainder));
}

/* The whole panels and a last, narrower one are like two parts of a concatenation. */
struct loop_value *emit_packed_read(struct indexer *ix, struct loop_value *memory,
                                    const struct packed_weights *weights,
                                    const struct index *offset)
{
    const struct packing *packing = &weights->packing;
    struct index_division place = index_divide(ix, offset, packing->columns);
    int64_t width = packing_panel_columns(packing), rest = packing->columns % width;
    const int64_t starts[] = {0, packing->columns - rest, packing->columns};
    struct loop_value *joined = NULL;
    for (int part = 0; part < 2; part++) {
        int64_t count = starts[part + 1] - starts[part];
        struct loop_value *inside = NULL;
        const struct index *column =
            count > 0 ? index_unpadded(ix, place.remainder, starts[part], 1, count, &inside) : NULL;
        if (!column)
            continue;
        struct loop_value *value = read_panels(ix, memory, weights, place.quotient, column,
                                               starts[part] / width, min64(count, width));
        joined = joined && inside ? loop_select(ix->b, inside, value, joined) : value;
    }
    return joined;
}

const struct index *strip_start(struct indexer *ix, const struct packing *strips,
                                const struct packing *tiles, const struct index *panel, int vector,
                                const struct index *step)
{
    const struct index *column =
        index_affine(ix, panel, packing_panel_columns(tiles), vector * tiles->lanes / tiles->group);
    struct index_division strip = index_divide(ix, column, packing_panel_columns(strips));
    struct index_division term =
        index_divide(ix, index_affine(ix, step, tiles->group, 0), strips->group);
    const struct index *start = index_scale_add(ix, strip.remainder, strips->group, term.remainder);
    start = index_scale_add(ix, term.quotient, strips->lanes, start);
    return index_scale_add(ix, strip.quotient, packing_panel_size(strips), start);
}

const struct index *strip_lanes(struct indexer *ix, const struct packing *strips,
                                const struct packing *tiles)
{
    int64_t offsets[MAX_LANES];
    for (int lane = 0; lane < tiles->lanes; lane++) {
        int64_t column = lane / tiles->group, term = lane % tiles->group;
        offsets[lane] =
            term / strips->group * strips->lanes + column * strips->group + term % strips->group;
    }
    return index_lanes(ix, offsets, (int)tiles->lanes);
}

struct loop_value *emit_weight_codes(struct indexer *ix, struct loop_value *memory,
                                     const struct packing *packing, const struct index *vector,
                                     const struct index *lanes)
{
    enum { WORD_BYTES = 4, EVERY_BYTE = 0x01010101 };
    struct loop_builder *b = ix->b;
    struct weight_format format = weight_formats[packing->format];
    struct index_division place = index_divide(ix, vector, codes_per_byte(format));
    struct loop_value *codes = access_load(
        ix, memory, DTYPE_U8, index_scale_add(ix, place.quotient, packing->lanes, lanes));
    int count = codes->type.lanes;
    /* Not every target shifts bytes, but all shift words, and the mask drops what crosses over. */
    bool as_words = count >= WORD_BYTES && count == power_of_two_above(count);
    if (as_words)
        codes = loop_regroup(b, codes, (struct loop_type){DTYPE_U32, count / WORD_BYTES});
    struct loop_value *shift = index_value(ix, index_affine(ix, place.remainder, format.bits, 0));
    codes = loop_binary(b, LOOP_SHR, codes, loop_convert(b, shift, codes->type.element));
    int64_t mask = (1 << format.bits) - 1;
    codes = loop_with_int(b, LOOP_AND, codes, as_words ? mask * EVERY_BYTE : mask);
    return loop_regroup(b, codes, (struct loop_type){DTYPE_S8, count});
}
