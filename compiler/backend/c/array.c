/* A literal as a C array. */
#include "backend/c/writer.h"

#include "backend/identifier.h"
#include "support/integer.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_SOURCE = 48, /* in a name, of which C99 tells 63 characters apart */
    BYTES_IN_A_LINE = 32,
    LEAST_STRING_BYTES = 1 << 16,
    LONGEST_LINE = sizeof "\n    \"\"" + BYTES_IN_A_LINE * sizeof "0xff",
};

const char *c_data_name(struct arena *arena, const struct loop_data *data)
{
    if (data->symbol)
        return data->symbol;
    if (!data->source)
        return text_format(arena, "data%d", data->id);
    /* The end of a long path tells most. The number keeps it clear of every other name. */
    const char *words = identifier_words(arena, data->source, "node");
    while (strlen(words) > LONGEST_SOURCE && strchr(words, '_'))
        words = strchr(words, '_') + 1;
    return text_format(arena, "data%d_%.*s", data->id, LONGEST_SOURCE, words);
}

/* Unsigned integers keep the bits of every float in either byte order. */
static struct literal as_bits(const struct literal *literal)
{
    int size = dtype_bytes(dtype_part(literal->type));
    return (struct literal){.type = dtype_of(TYPES_UNSIGNED, size),
                            .count = (int64_t)literal_bytes(literal) / size,
                            .data = literal->data};
}

/* Compilers read a string many times faster than a list, but a string has a byte order. */
bool c_is_large_array(const struct loop_data *data)
{
    return literal_bytes(data->literal) >= LEAST_STRING_BYTES;
}

static const char *declaration(struct arena *arena, const struct loop_data *data,
                               const char *section)
{
    struct literal bits = as_bits(data->literal);
    const char *text =
        text_format(arena,
                    c_is_large_array(data) ? "LARGE_ARRAY(%s, %s, %" PRId64 ")"
                                           : "static const %s %s[%" PRId64 "]",
                    c_type_name(arena, bits.type), c_data_name(arena, data), max64(bits.count, 1));
    return section ? text_format(arena, "%s __attribute__((section(\"%s\")))", text,
                                 comment_text(arena, section))
                   : text;
}

void c_declare_array(struct text *out, const struct loop_data *data, const char *section)
{
    text_printf(out, "%s; /* %s%s */\n", declaration(out->arena, data, section),
                dtype_long_name(data->literal->type), dims_text(out->arena, data->literal->dims));
}

/* Returns the end of what it wrote. */
static char *put_element(char *at, uint64_t bits)
{
    int digits = 1;
    while (digits < 16 && bits >> 4 * digits)
        digits++;
    *at++ = '0';
    if (bits)
        *at++ = 'x';
    while (bits && digits-- > 0)
        *at++ = "0123456789abcdef"[bits >> 4 * digits & 15];
    *at++ = ',';
    return at;
}

static void write_list(struct text *out, const struct literal *bits)
{
    int per_line = BYTES_IN_A_LINE / (int)max64(dtype_bytes(bits->type), 2);
    text_printf(out, "{%s", bits->count ? "" : "0");
    for (int64_t first = 0; first < bits->count; first += per_line) {
        char line[LONGEST_LINE] = "\n    ", *end = line + sizeof "\n    " - 1;
        for (int64_t i = first; i < min64(first + per_line, bits->count); i++)
            end = put_element(end, (uint64_t)literal_int(bits, i));
        text_append(out, line, (size_t)(end - line));
    }
    text_printf(out, "\n};\n");
}

/* A question mark could start a trigraph. */
static char *put_byte(char *at, unsigned char byte)
{
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
        *at++ = (char)byte;
        return at;
    }
    *at++ = '\\';
    for (int shift = 6; shift >= 0; shift -= 3)
        *at++ = (char)('0' + (byte >> shift & 7));
    return at;
}

static void write_string(struct text *out, const unsigned char *bytes, int64_t count)
{
    for (int64_t first = 0; first < count; first += BYTES_IN_A_LINE) {
        char line[LONGEST_LINE] = "\n    \"", *end = line + sizeof "\n    \"" - 1;
        for (int64_t i = first; i < min64(first + BYTES_IN_A_LINE, count); i++)
            end = put_byte(end, bytes[i]);
        *end++ = '"';
        text_append(out, line, (size_t)(end - line));
    }
    text_printf(out, ";\n");
}

void c_define_array(struct text *out, const struct loop_data *data, const char *section)
{
    struct literal bits = as_bits(data->literal);
    text_printf(out, "%s = ", declaration(out->arena, data, section));
    if (c_is_large_array(data)) {
        text_printf(out, "\n#ifdef LARGE_ARRAYS_ARE_STRINGS");
        write_string(out, bits.data, (int64_t)literal_bytes(&bits));
        text_printf(out, "#else\n");
    }
    write_list(out, &bits);
    if (c_is_large_array(data))
        text_printf(out, "#endif\n");
}
