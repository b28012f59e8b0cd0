#include "backend/archive.h"

#include "backend/object_file.h"
#include "support/text.h"

#include <string.h>

static const char magic[] = "!<arch>\n";

enum {
    HEADER_BYTES = 60,
    WORD_BYTES = 4,
    MOST_NAME_BYTES = 13, /* so that, with ".o/", it fits in a header */
    BSD_NAME_BYTES = 20,  /* puts the member's content on a multiple of 8 */
    BSD_ALIGNMENT = 8,
};

static size_t padding(size_t size, size_t alignment)
{
    return (alignment - size % alignment) % alignment;
}

static void add_zeros(struct text *out, size_t count)
{
    while (count--)
        text_append(out, "", 1);
}

static void add_word(struct text *out, size_t value, bool is_big_endian)
{
    for (int i = 0; i < WORD_BYTES; i++)
        text_append(out, &(unsigned char){value >> 8 * (is_big_endian ? WORD_BYTES - 1 - i : i)},
                    1);
}

static void add_header(struct text *out, const char *name, size_t size)
{
    text_printf(out, "%-16s%-12d%-6d%-6d%-8o%-10zu`\n", name, 0, 0, 0, 0644, size);
}

static void add_gnu_member(struct text *out, const char *name, struct bytes content)
{
    add_header(out, text_format(out->arena, "%s/", name), content.size);
    text_append(out, content.data, content.size);
    text_append(out, "\n", padding(content.size, 2));
}

/* The name follows the header. */
static void add_bsd_member(struct text *out, const char *name, struct bytes content)
{
    size_t slack = padding(content.size, BSD_ALIGNMENT);
    add_header(out, text_format(out->arena, "#1/%d", BSD_NAME_BYTES),
               BSD_NAME_BYTES + content.size + slack);
    text_append(out, name, strlen(name));
    add_zeros(out, BSD_NAME_BYTES - strlen(name));
    text_append(out, content.data, content.size);
    add_zeros(out, slack);
}

static struct text joined_names(struct arena *arena, symbol_names symbols, size_t alignment)
{
    struct text names = {.arena = arena};
    for (int i = 0; i < symbols.count; i++)
        text_append(&names, symbols.at[i], strlen(symbols.at[i]) + 1);
    add_zeros(&names, padding(names.length, alignment));
    return names;
}

/* The count, each symbol's member, and the names. */
static struct bytes gnu_index(struct arena *arena, symbol_names symbols)
{
    struct text index = {.arena = arena}, names = joined_names(arena, symbols, 2);
    size_t size = WORD_BYTES * (1 + (size_t)symbols.count) + names.length;
    add_word(&index, (size_t)symbols.count, true);
    for (int i = 0; i < symbols.count; i++)
        add_word(&index, strlen(magic) + HEADER_BYTES + size, true);
    text_append(&index, names.bytes, names.length);
    return (struct bytes){index.bytes, index.length};
}

/* A table of each symbol's name and member, and the names; both follow their size. */
static struct bytes bsd_index(struct arena *arena, symbol_names symbols)
{
    struct text index = {.arena = arena}, names = joined_names(arena, symbols, BSD_ALIGNMENT);
    size_t table_size = (size_t)symbols.count * 2 * WORD_BYTES, name_at = 0;
    size_t size = WORD_BYTES + table_size + WORD_BYTES + names.length;
    add_word(&index, table_size, false);
    for (int i = 0; i < symbols.count; i++) {
        add_word(&index, name_at, false);
        add_word(&index, strlen(magic) + HEADER_BYTES + BSD_NAME_BYTES + size, false);
        name_at += strlen(symbols.at[i]) + 1;
    }
    add_word(&index, names.length, false);
    text_append(&index, names.bytes, names.length);
    return (struct bytes){index.bytes, index.length};
}

struct bytes archive_of(struct arena *arena, struct bytes object, const char *name,
                        enum object_format format)
{
    symbol_names symbols = object_file_symbols(arena, object, text_format(arena, "%s_", name));
    const char *member = text_format(arena, "%.*s.o", MOST_NAME_BYTES, name);
    struct text out = {.arena = arena};
    text_append(&out, magic, strlen(magic));
    if (format == FORMAT_MACH_O) {
        add_bsd_member(&out, "__.SYMDEF", bsd_index(arena, symbols));
        add_bsd_member(&out, member, object);
    } else {
        add_gnu_member(&out, "", gnu_index(arena, symbols));
        add_gnu_member(&out, member, object);
    }
    return (struct bytes){out.bytes, out.length};
}
