#include "support/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { BRIEF_BYTES = 256 }; /* most pieces fit, and so are formatted once */

/* Lengthens the text by `count` bytes and returns them. A zero byte follows. */
static char *extend(struct text *text, size_t count)
{
    if (!text->bytes || text->length + count >= text->capacity) {
        text->capacity = 2 * text->length + count + 1;
        char *larger = arena_array(text->arena, text->capacity, 1);
        text->bytes = text->bytes ? memcpy(larger, text->bytes, text->length) : larger;
    }
    text->length += count;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - count;
}

PRINTF_LIKE(2, 0) static void append_formatted(struct text *text, const char *format,
                                               va_list values)
{
    va_list copy;
    va_copy(copy, values);
    char brief[BRIEF_BYTES];
    size_t count = (size_t)vsnprintf(brief, sizeof brief, format, copy);
    va_end(copy);
    if (count < sizeof brief)
        memcpy(extend(text, count), brief, count);
    else
        (void)vsnprintf(extend(text, count), count + 1, format, values);
}

void text_append(struct text *text, const void *bytes, size_t count)
{
    if (count)
        memcpy(extend(text, count), bytes, count);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    append_formatted(text, format, values);
    va_end(values);
}

const char *text_string(const struct text *text)
{
    return text->bytes ? text->bytes : "";
}

size_t text_control_bytes(const char *at)
{
    const unsigned char *bytes = (const unsigned char *)at;
    if (bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0) /* U+0080 to U+009F */
        return 2;
    return iscntrl(bytes[0]) ? 1 : 0;
}

const char *text_printable(struct arena *arena, const char *string)
{
    char *copy = arena_copy(arena, string, strlen(string));
    for (char *at = copy; *at; at++)
        memset(at, '?', text_control_bytes(at));
    return copy;
}

const char *text_format(struct arena *arena, const char *format, ...)
{
    struct text text = {.arena = arena};
    va_list values;
    va_start(values, format);
    append_formatted(&text, format, values);
    va_end(values);
    return text_string(&text);
}

const char *text_shell_word(struct arena *arena, const char *string)
{
    struct text word = {.arena = arena};
    for (const char *c = string; *c; c++) {
        if (*c == '\n')
            text_printf(&word, "'\n'");
        else
            text_printf(&word, "%s%c", strchr(" \t!\"#$&'()*;<>?[\\]`{|}", *c) ? "\\" : "", *c);
    }
    return text_string(&word);
}

int word_position(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (int position = 0; words && *words; position++) {
        size_t span = strcspn(words, " ");
        if (span == length && memcmp(words, word, length) == 0)
            return position;
        words += span + (words[span] == ' ');
    }
    return -1;
}

string_list text_items(struct arena *arena, const char *list)
{
    string_list items = {0};
    do {
        list += strspn(list, " ");
        size_t length = strcspn(list, ","), kept = length;
        while (kept > 0 && list[kept - 1] == ' ')
            kept--;
        VEC_PUSH(arena, &items, arena_copy(arena, list, kept));
        list += length;
    } while (*list++);
    return items;
}
