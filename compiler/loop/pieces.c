#include "loop/pieces.h"

#include "loop/builder.h"
#include "loop/work.h"
#include "support/integer.h"

#include <math.h>

enum { COPY_UNIT = 16 }; /* in bytes, so that the pieces are aligned as the whole is */

static bool break_copy(struct loop_builder *b, const struct loop_value *copy, int64_t most_work)
{
    int64_t piece = max64(most_work / COPIED_BYTE_WORK / COPY_UNIT, 1) * COPY_UNIT;
    if (copy->number <= piece)
        return false;
    int64_t rest = copy->number % piece;
    struct loop_value *to = copy->operands[0], *from = copy->operands[1];
    struct loop_value *end = loop_index(b, copy->number - rest);
    struct loop_value *at = loop_for(b, loop_index(b, 0), end, piece);
    struct loop_value *to_piece = loop_offset(b, to, at);
    loop_copy(b, to_piece, loop_offset(b, from, at), piece);
    loop_end(b);
    if (rest > 0) {
        to_piece = loop_offset(b, to, end);
        loop_copy(b, to_piece, loop_offset(b, from, end), rest);
    }
    return true;
}

/* `steps` of the tile, after `done` others. */
static void emit_tile_piece(struct loop_builder *b, const struct loop_value *whole,
                            struct loop_value *done, int steps)
{
    struct assembly_tile tile = *whole->tile;
    tile.steps = steps;
    tile.unroll = (int)min64(tile.unroll, steps);
    tile.starts = false;
    int count = whole->operand_count, sums = tile.rows * tile.columns;
    struct loop_value **operands = arena_copy(b->arena, (const void *)whole->operands,
                                              (size_t)count * sizeof(struct loop_value *));
    for (int i = sums; i < count; i++) {
        int stride = i == sums ? assembly_right_stride(tile) : assembly_left_stride(tile);
        operands[i] = loop_offset(b, operands[i], loop_with_int(b, LOOP_MUL, done, stride));
    }
    loop_tile(b, &tile, operands, count);
}

static bool break_tile(struct loop_builder *b, const struct loop_value *whole, int64_t most_work)
{
    struct assembly_tile tile = *whole->tile;
    int piece = (int)fmax(fmin((double)most_work / assembly_cycles(tile), 1) * tile.steps, 1);
    if (piece == tile.steps)
        return false;
    if (piece > tile.unroll)
        piece -= piece % tile.unroll;
    for (int i = 0; tile.starts && i < tile.rows * tile.columns; i++)
        loop_set(b, whole->operands[i], loop_int(b, whole->operands[i]->type, 0));
    int rest = tile.steps % piece;
    struct loop_value *end = loop_index(b, tile.steps - rest);
    emit_tile_piece(b, whole, loop_for(b, loop_index(b, 0), end, piece), piece);
    loop_end(b);
    if (rest > 0)
        emit_tile_piece(b, whole, end, rest);
    return true;
}

static void break_block(struct loop_builder *b, loop_value_list *block, int64_t most_work)
{
    loop_value_list old = *block;
    *block = (loop_value_list){0};
    for (int i = 0; i < old.count; i++) {
        struct loop_value *value = old.at[i];
        break_block(b, &value->body, most_work);
        break_block(b, &value->otherwise, most_work);
        b->open_blocks.at[0] = block;
        bool is_broken = (value->op == LOOP_COPY && break_copy(b, value, most_work)) ||
                         (value->op == LOOP_TILE && break_tile(b, value, most_work));
        if (!is_broken)
            VEC_PUSH(b->arena, block, value);
    }
}

void loop_break_into_pieces(struct loop_module *module, const struct target *target,
                            int64_t most_work)
{
    struct loop_builder b = loop_begin_function(module->arena, target, NULL);
    for (int id = 0; id < module->functions.count; id++) {
        b.function = module->functions.at[id];
        break_block(&b, &b.function->body, most_work);
    }
}
