/* A short epilogue is written out for each register of the tile. A long one would multiply the code
 * and find no register for its constants, so the tile goes to memory and a loop takes its rows. */
#include "lower/products/tile_epilogue.h"

#include "passes/tile_rules.h"

enum {
    LONG_EPILOGUE =
        12, /* in the costs of ops.def: enough to dwarf a store and a load of each sum */
    LONG_INTEGER_EPILOGUE = 22,  /* these ops share constants among rows, and often instructions */
    LEAST_GATHERED_EPILOGUE = 8, /* a product, a bias, a shift and a clamp are quicker on scalars */
    FEWEST_LOOPED_ROWS = 3,      /* a loop over fewer would save little code */
};

static int cost_of(const struct hlo_graph *body)
{
    int cost = 0;
    for (int id = 0; id < body->nodes.count; id++) {
        const struct hlo_node *node = body->nodes.at[id];
        /* Loads and stores resize integers on the way. */
        if (node->op != HLO_CONVERT || !dtype_is(node->type, TYPES_INTEGER) ||
            !dtype_is(node->operands[0]->type, TYPES_INTEGER))
            cost += hlo_ops[node->op].cost;
    }
    return cost;
}

static bool is_long(const struct hlo_graph *body, enum dtype type)
{
    return cost_of(body) >= (dtype_is(type, TYPES_INTEGER) ? LONG_INTEGER_EPILOGUE : LONG_EPILOGUE);
}

bool gains_from_gathering(const struct hlo_graph *body)
{
    return cost_of(body) >= LEAST_GATHERED_EPILOGUE;
}

static void finish_piece(struct emitter *e, const struct tiling *tiling, struct position position,
                         const struct index *channels, struct loop_value *value)
{
    position.at[position.rank - 1] = channels;
    emit_epilogue(e, tiling->anchor, &position, value);
}

void emit_tile_epilogue(struct emitter *e, const struct tiling *tiling, const struct tile *tile,
                        const struct tile_values *finished)
{
    int pieces = finished->pieces;
    /* On scalars, the rows share each column's constants, which a loop would load again. */
    bool shares_constants = e->target->is_microcontroller && e->target->vector_bytes == 0 &&
                            dtype_is(tiling->anchor->type, TYPES_INTEGER) &&
                            cost_of(e->request->body) < 2 * LONG_INTEGER_EPILOGUE;
    if (tile->rows < FEWEST_LOOPED_ROWS || e->request->is_frugal || shares_constants ||
        !is_long(e->request->body, tiling->anchor->type)) {
        for (int i = 0; i < tile->rows * pieces; i++)
            finish_piece(e, tiling, tile->positions[i / pieces], finished->channels[i % pieces],
                         finished->values[i]);
        return;
    }

    struct indexer *ix = e->ix;
    struct loop_type widest = finished->values[0]->type;
    int64_t piece_bytes = (int64_t)widest.lanes * dtype_bytes(widest.element);
    struct loop_value *memory = emitter_scratch(e, piece_bytes * pieces * tile->rows);
    for (int i = 0; i < tile->rows * pieces; i++)
        loop_store(e->b, finished->values[i], memory, i * piece_bytes);

    struct index_loop rows = index_loop_begin(ix, tile->rows);
    struct position position = tile_position(ix, tiling, tile, rows.counter);
    struct loop_value *row = loop_offset(
        e->b, memory, index_value(ix, index_affine(ix, rows.counter, piece_bytes * pieces, 0)));
    for (int i = 0; i < pieces; i++)
        finish_piece(e, tiling, position, finished->channels[i],
                     loop_load(e->b, finished->values[i]->type, row, i * piece_bytes));
    index_loop_end(ix, rows);
}

static const struct index *gathered_offset(struct indexer *ix, const struct gathered_sums *sums,
                                           int row, const struct index *channels)
{
    return index_affine(ix, index_scale_add(ix, sums->first_channel, -1, channels), 1,
                        row * sums->width);
}

void gather_tile_sums(struct emitter *e, const struct gathered_sums *sums, const struct tile *tile,
                      const struct tile_values *finished)
{
    for (int i = 0; i < tile->rows * finished->pieces; i++)
        access_store(e->ix, sums->memory,
                     gathered_offset(e->ix, sums, i / finished->pieces,
                                     finished->channels[i % finished->pieces]),
                     finished->values[i]);
}

static void finish_gathered(struct emitter *e, const struct tiling *tiling, const struct tile *tile,
                            const struct gathered_sums *sums, const struct index *channels)
{
    for (int row = 0; row < tile->rows; row++)
        finish_piece(e, tiling, tile->positions[row], channels,
                     access_load(e->ix, sums->memory, tiling->anchor->type,
                                 gathered_offset(e->ix, sums, row, channels)));
}

void emit_gathered_epilogue(struct emitter *e, const struct tiling *tiling, const struct tile *tile,
                            const struct gathered_sums *sums)
{
    struct indexer *ix = e->ix;
    enum dtype type = tiling->anchor->type;
    int lanes = native_lanes(e->target, type);
    const struct index *first = index_divide(ix, sums->first_channel, lanes).quotient;
    const struct index *end = index_clamp(ix, index_affine(ix, first, 1, sums->width / lanes), 0,
                                          hlo_dim(tiling->anchor, -1) / lanes);
    struct index_loop vectors = index_loop_between(ix, first, end);
    finish_gathered(e, tiling, tile, sums,
                    index_scale_add(ix, vectors.counter, lanes, index_ramp(ix, lanes)));
    index_loop_end(ix, vectors);

    int64_t columns = hlo_dim(tiling->anchor, -1), rest = columns % lanes;
    if (rest == 0)
        return;
    struct loop_value *is_last =
        index_within(ix, sums->first_channel, columns - sums->width, INT64_MAX);
    if (is_last)
        loop_if(e->b, is_last);
    for (int64_t channel = columns - rest; channel < columns; channel++)
        finish_gathered(e, tiling, tile, sums, index_constant(ix, channel));
    if (is_last)
        loop_end(e->b);
}
