/* The checksum is the CRC-32 of IEEE 802.3, four bits at a time so that its table is small.
 * Portable C keeps the weights in the machine's byte order, so it reads whole elements, lowest bits
 * first. */
#include "backend/interface/weights_check.h"

#include "lower/program/entry_points.h"

#include <tfcc_rt.h>

enum { STEP_BITS = 4, TABLE_LENGTH = 1 << STEP_BITS, WORD_BYTES = 4, WIDEST_ELEMENT = 8 };

static const uint32_t polynomial = 0xedb88320;
static const struct loop_type word = {DTYPE_U32, 1}, status_type = {DTYPE_S32, 1};

static uint32_t shifted(uint32_t crc, int bits)
{
    for (int i = 0; i < bits; i++)
        crc = crc >> 1 ^ (crc & 1 ? polynomial : 0);
    return crc;
}

static uint32_t crc_after(uint32_t crc, const struct literal *literal)
{
    const uint8_t *bytes = literal->data;
    for (size_t i = 0, count = literal_bytes(literal); i < count; i++)
        crc = shifted(crc ^ bytes[i], 8);
    return crc;
}

static const struct loop_data *add_table(struct loop_module *code)
{
    struct literal *table = literal_new(code->arena, DTYPE_U32, DIMS(TABLE_LENGTH));
    for (uint32_t i = 0; i < TABLE_LENGTH; i++)
        literal_set_int(table, i, shifted(i, STEP_BITS));
    return loop_add_named(code, table, WORD_BYTES, "crc_table");
}

static struct loop_value *emit_step(struct loop_builder *b, struct loop_value *table,
                                    struct loop_value *crc)
{
    struct loop_value *low = loop_with_int(b, LOOP_AND, crc, TABLE_LENGTH - 1);
    struct loop_value *place =
        loop_with_int(b, LOOP_MUL, loop_convert(b, low, b->index_type), WORD_BYTES);
    struct loop_value *entry = loop_load(b, word, loop_offset(b, table, place), 0);
    return loop_binary(b, LOOP_XOR, loop_with_int(b, LOOP_SHR, crc, STEP_BITS), entry);
}

/* Takes (elements, bytes, crc), and returns the CRC after them. */
static const struct loop_function *add_crc(struct loop_module *code, const struct target *target,
                                           const struct loop_data *table, int element_bytes)
{
    struct loop_builder builder = entry_begin(code, target, 1), *b = &builder;
    b->function->rereads_constants = true;
    struct loop_value *elements = b->function->arguments.at[0];
    struct loop_value *bytes = loop_argument(b, (struct loop_type){b->index_type, 1});
    struct loop_value *total = loop_local(b, loop_argument(b, word));
    struct loop_value *entries = loop_address(b, table);

    struct loop_value *at = loop_for(b, loop_index(b, 0), bytes, element_bytes);
    struct loop_type type = {dtype_of(TYPES_UNSIGNED, element_bytes), 1};
    struct loop_value *element = loop_load(b, type, loop_offset(b, elements, at), 0);
    struct loop_value *crc = loop_get(b, total);
    for (int64_t bit = 0; bit < (int64_t)8 * element_bytes; bit += STEP_BITS) {
        if (bit % ((int64_t)8 * WORD_BYTES) == 0) {
            struct loop_value *part = bit ? loop_with_int(b, LOOP_SHR, element, bit) : element;
            crc = loop_binary(b, LOOP_XOR, crc, loop_convert(b, part, word.element));
        }
        crc = emit_step(b, entries, crc);
    }
    loop_set(b, total, crc);
    loop_end(b);
    loop_return(b, loop_bitcast(b, loop_get(b, total), status_type.element));
    return entry_end(code, b, "crc");
}

const struct loop_function *weights_check_add(struct loop_module *code, const struct target *target,
                                              const char *symbol)
{
    const struct loop_data *table = add_table(code);
    const struct loop_function *by_width[WIDEST_ELEMENT + 1] = {0};
    struct loop_builder b = entry_begin(code, target, 0);
    uint32_t wanted = UINT32_MAX;
    struct loop_value *crc = loop_int(&b, word, wanted);
    for (int id = 0; id < code->data.count; id++) {
        const struct loop_data *data = code->data.at[id];
        int width = dtype_bytes(dtype_part(data->literal->type));
        if (!by_width[width])
            by_width[width] = add_crc(code, target, table, width);
        struct loop_value *arguments[] = {
            loop_address(&b, data), loop_index(&b, (int64_t)literal_bytes(data->literal)), crc};
        crc = loop_bitcast(&b, loop_call(&b, by_width[width], arguments), word.element);
        wanted = crc_after(wanted, data->literal);
    }
    loop_if(&b, loop_with_int(&b, LOOP_NE, crc, wanted));
    loop_return(&b, entry_status(&b, TFCC_ERROR_DAMAGED_WEIGHTS));
    loop_end(&b);
    struct loop_function *check = entry_end(code, &b, "check_weights");
    entry_export(check, symbol);
    return check;
}
