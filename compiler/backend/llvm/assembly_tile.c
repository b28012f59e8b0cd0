/* The loop IR's tile, as Thumb assembly. Its pointers and temporaries have fixed registers, low
 * ones where that shortens an instruction. LLVM puts the sums in the others. */
#include "backend/llvm/translate.h"

#include "backend/llvm/thumb.h"
#include "support/text.h"
#include "target/assembly_tiles.h"

enum { RIGHT = 7, LEFT = 6 }; /* a second row's pointer is below the first */
enum { LARGEST_ADDEND = 4095 };

struct writer {
    struct assembly_tile tile;
    struct text text;
    int step;        /* since the pointers last moved */
    bool starts;     /* the step is the first, and its sums hold nothing yet */
    int temporaries; /* in use so far */
};

static int temporary_register(int number)
{
    return number < LEFT ? number : number + 2;
}

static int temporary(struct writer *w, int number)
{
    w->temporaries = (int)max64(w->temporaries, number + 1);
    return temporary_register(number);
}

static int sum_of(const struct writer *w, int row, int column)
{
    return row * w->tile.columns + column;
}

static void extend(struct writer *w, int to, int from, int half, bool is_signed)
{
    text_printf(&w->text, "%cxtb16 r%d, r%d%s\n", is_signed ? 's' : 'u', to, from,
                half ? ", ror #8" : "");
}

static void multiply_pairs(struct writer *w, int sum, int left, int right, int half)
{
    if (w->starts && half == 0)
        text_printf(&w->text, "smuad $%d, r%d, r%d\n", sum, left, right);
    else
        text_printf(&w->text, "smlad $%d, r%d, r%d, $%d\n", sum, left, right, sum);
}

static void load_word(struct writer *w, int to, int pointer, int64_t offset)
{
    text_printf(&w->text, "ldr r%d, [r%d, #%d]\n", to, pointer, (int)offset);
}

/* The temporaries are the pairs of each row, the weights, and then the spare one. A load that moves
 * its pointer would not overlap the next, so these have offsets. */
static void step_holding_rows(struct writer *w)
{
    struct assembly_tile tile = w->tile;
    int at_once = assembly_weights_at_once(tile), weights = 2 * tile.rows;
    int spare = temporary(w, weights + at_once);
    for (int row = 0; row < tile.rows; row++)
        for (int word = 0; word < tile.left_bytes; word++)
            load_word(w, temporary(w, 2 * row + word), LEFT,
                      row * tile.row_bytes + (w->step * assembly_left_stride(tile) + 4 * word));
    for (int column = 0; column < tile.columns; column++) {
        for (int i = 0; column % at_once == 0 && i < at_once && column + i < tile.columns; i++)
            load_word(w, temporary(w, weights + i), RIGHT,
                      w->step * assembly_right_stride(tile) + 4 * (column + i));
        for (int row = 0; row < tile.rows && column == 0 && tile.left_bytes == 1; row++)
            for (int half = 1; half >= 0; half--)
                extend(w, temporary(w, 2 * row + half), temporary(w, 2 * row), half,
                       tile.left_is_signed);
        for (int half = 0; half < 2; half++) {
            extend(w, spare, temporary(w, weights + column % at_once), half, true);
            for (int row = 0; row < tile.rows; row++)
                multiply_pairs(w, sum_of(w, row, column), temporary(w, 2 * row + half), spare,
                               half);
        }
    }
}

static void load_multiple(struct writer *w, int pointer, int first, int count)
{
    text_printf(&w->text, "ldm r%d!, {", pointer);
    for (int i = 0; i < count; i++)
        text_printf(&w->text, "%sr%d", i ? ", " : "", temporary(w, first + i));
    text_printf(&w->text, "}\n");
}

/* The temporaries are a pair of each row, the weights, and then the spare one. */
static void step_holding_weights(struct writer *w)
{
    struct assembly_tile tile = w->tile;
    int spare = temporary(w, tile.rows + tile.columns);
    load_multiple(w, RIGHT, tile.rows, tile.columns);
    for (int half = 0; half < 2; half++) {
        load_multiple(w, LEFT, 0, tile.rows);
        for (int column = 0; column < tile.columns; column++) {
            extend(w, spare, temporary(w, tile.rows + column), half, true);
            for (int row = 0; row < tile.rows; row++)
                multiply_pairs(w, sum_of(w, row, column), temporary(w, row), spare, half);
        }
    }
}

static void load_byte(struct writer *w, int to, int pointer, int offset, bool is_signed)
{
    if (is_signed)
        text_printf(&w->text, "movs r%d, #%d\nldrsb r%d, [r%d, r%d]\n", to, offset, to, pointer,
                    to);
    else
        text_printf(&w->text, "ldrb r%d, [r%d, #%d]\n", to, pointer, offset);
}

/* The temporaries are a term of each row, a weight, and its copy for all but the last row. */
static void step_by_bytes(struct writer *w)
{
    struct assembly_tile tile = w->tile;
    int weight = temporary(w, tile.rows);
    for (int row = 0; row < tile.rows; row++)
        load_byte(w, temporary(w, row), LEFT - row, w->step, tile.left_is_signed);
    for (int column = 0; column < tile.columns; column++) {
        load_byte(w, weight, RIGHT, w->step * tile.columns + column, true);
        for (int row = 0; row < tile.rows; row++) {
            int product = row < tile.rows - 1 ? temporary(w, tile.rows + 1) : weight;
            if (product != weight)
                text_printf(&w->text, "movs r%d, r%d\n", product, weight);
            text_printf(&w->text, "muls r%d, r%d, r%d\n%s $%d, r%d\n", product, temporary(w, row),
                        product, w->starts ? "mov" : "add", sum_of(w, row, column), product);
        }
    }
}

static void write_steps(struct writer *w, int count)
{
    static void (*const write_step[])(struct writer *) = {
        [TILE_HOLDS_ROWS] = step_holding_rows,
        [TILE_HOLDS_WEIGHTS] = step_holding_weights,
        [TILE_BY_BYTES] = step_by_bytes,
    };
    for (w->step = 0; w->step < count; w->step++) {
        write_step[w->tile.method](w);
        w->starts = false;
    }
}

static void move_pointer(struct writer *w, int pointer, int bytes)
{
    text_printf(&w->text, "%s r%d, r%d, #%d\n", bytes > UINT8_MAX ? "addw" : "adds", pointer,
                pointer, bytes);
}

static void write_steps_and_move(struct writer *w, int count)
{
    write_steps(w, count);
    if (count == 0 || w->tile.method == TILE_HOLDS_WEIGHTS)
        return;
    move_pointer(w, RIGHT, count * assembly_right_stride(w->tile));
    for (int row = 0; row < assembly_left_pointers(w->tile); row++)
        move_pointer(w, LEFT - row, count * assembly_left_stride(w->tile));
}

/* Thumb-1 has only constants of a byte. */
static void write_constant(struct writer *w, int to, int value)
{
    if (value > UINT8_MAX) {
        write_constant(w, to, value >> 8);
        text_printf(&w->text, "lsls r%d, r%d, #8\nadds r%d, #%d\n", to, to, to, value & UINT8_MAX);
    } else {
        text_printf(&w->text, "movs r%d, #%d\n", to, value);
    }
}

/* It ends where the weights do. Thumb-1 has a register left for that, but no far branch on a
 * condition. */
static void write_loop(struct writer *w)
{
    struct assembly_tile tile = w->tile;
    write_steps_and_move(w, tile.steps % tile.unroll);
    if (w->starts)
        text_printf(&w->text, "movs r0, #0\n");
    for (int sum = 0; w->starts && sum < tile.rows * tile.columns; sum++)
        text_printf(&w->text, "mov $%d, r0\n", sum);
    w->starts = false;

    int bytes = (tile.steps - tile.steps % tile.unroll) * assembly_right_stride(tile);
    bool is_thumb_1 = tile.method == TILE_BY_BYTES;
    int end = is_thumb_1 ? temporary(w, tile.rows + 2) : 0;
    if (is_thumb_1 || bytes > LARGEST_ADDEND) {
        write_constant(w, end, bytes);
        text_printf(&w->text, "add r%d, r%d\n", end, RIGHT);
    } else {
        text_printf(&w->text, "addw r0, r%d, #%d\n", RIGHT, bytes);
    }
    text_printf(&w->text, is_thumb_1 ? "1:\n" : "push {r0}\n1:\n");
    write_steps_and_move(w, tile.unroll);
    if (is_thumb_1)
        text_printf(&w->text, "cmp r%d, r%d\nbeq 2f\nb 1b\n2:\n", RIGHT, end);
    else
        text_printf(&w->text, "ldr r0, [sp]\ncmp r%d, r0\nbne 1b\nadd sp, #4\n", RIGHT);
}

/* Its results are the sums and any pointers that it moves. Its inputs are the same, in order. */
static const char *constraints(const struct writer *w, int sums, int count, int results)
{
    struct text text = {.arena = w->text.arena};
    for (int i = 0; i < results; i++) {
        if (i < sums)
            text_printf(&text, "=&%c,", w->tile.method == TILE_BY_BYTES ? 'h' : 'r');
        else
            text_printf(&text, "={r%d},", RIGHT - (i - sums));
    }
    for (int i = w->tile.starts ? sums : 0; i < count; i++) {
        if (i < results)
            text_printf(&text, "%d,", i);
        else
            text_printf(&text, "{r%d},", RIGHT - (i - sums));
    }
    for (int i = 0; i < w->temporaries; i++)
        text_printf(&text, "~{r%d},", temporary_register(i));
    text_printf(&text, "~{cc},~{memory}");
    return text_string(&text);
}

void llvm_translate_tile(const struct llvm_unit *unit, LLVMBuilderRef builder,
                         const struct loop_value *value, const LLVMValueRef *values)
{
    enum { MOST_OPERANDS = MOST_ASSEMBLY_SUMS + 1 + MOST_ASSEMBLY_ROWS };
    struct assembly_tile tile = *value->tile;
    struct writer w = {tile, .text = {.arena = unit->source->arena}, .starts = tile.starts};
    bool has_loop = tile.steps > tile.unroll;
    if (has_loop)
        write_loop(&w);
    else
        write_steps(&w, tile.steps);

    int count = value->operand_count, sums = tile.rows * tile.columns;
    int results = has_loop || tile.method == TILE_HOLDS_WEIGHTS ? count : sums;
    LLVMTypeRef types[MOST_OPERANDS];
    LLVMValueRef inputs[MOST_OPERANDS];
    for (int i = 0; i < count; i++) {
        types[i] = llvm_element_type(unit->context, value->operands[i]->type.element);
        inputs[i] = values[value->operands[i]->id];
        if (i < sums)
            inputs[i] = LLVMBuildLoad2(builder, types[i], inputs[i], "");
    }
    LLVMTypeRef result =
        results == 1 ? LLVMInt32TypeInContext(unit->context)
                     : LLVMStructTypeInContext(unit->context, types, (unsigned)results, false);
    int first = tile.starts ? sums : 0;
    LLVMValueRef all =
        thumb_assembly(builder, result, text_string(&w.text), constraints(&w, sums, count, results),
                       inputs + first, count - first, true);
    for (int i = 0; i < sums; i++) {
        LLVMValueRef sum = results > 1 ? LLVMBuildExtractValue(builder, all, (unsigned)i, "") : all;
        /* LLVM 19 would store it from a high register by an STM, which Thumb-1 cannot encode. */
        if (tile.method == TILE_BY_BYTES)
            sum = thumb_assembly(builder, types[i], "", "=l,0", &sum, 1, false);
        LLVMBuildStore(builder, sum, values[value->operands[i]->id]);
    }
}
