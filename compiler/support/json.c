#include "support/json.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

/* Reads one character. A byte that starts no valid sequence is a replacement character. */
static uint32_t next_character(const unsigned char **at)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *first = (*at)++;
    if (*first < 0x80)
        return *first;
    int more = 1 + (*first >= 0xe0) + (*first >= 0xf0);
    uint32_t code = *first & (0x3fU >> more);
    for (int i = 1; i <= more; i++) {
        if ((first[i] & 0xc0) != 0x80)
            return REPLACEMENT_CHARACTER;
        code = code << 6 | (first[i] & 0x3fU);
    }
    if (*first < 0xc0 || *first > 0xf4 || code < least[more] || code > 0x10ffff ||
        (code >= 0xd800 && code < 0xe000))
        return REPLACEMENT_CHARACTER;
    *at += more;
    return code;
}

/* Controls could steer a terminal, and the others could end a script or a line of it. */
static bool needs_escape(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == '<' || code == '>' ||
           code == '&' || code == 0x2028 || code == 0x2029 || code == REPLACEMENT_CHARACTER;
}

static void append_quoted(struct text *text, const char *string)
{
    text_append(text, "\"", 1);
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        const unsigned char *start = at;
        uint32_t code = next_character(&at);
        if (code == '"' || code == '\\')
            text_printf(text, "\\%c", (char)code);
        else if (needs_escape(code))
            text_printf(text, "\\u%04x", (unsigned)code);
        else
            text_append(text, start, (size_t)(at - start));
    }
    text_append(text, "\"", 1);
}

static void break_line(struct json *json)
{
    if (json->is_indented)
        text_printf(&json->text, "\n%*s", 2 * json->depth, "");
}

/* Returns the text that the value goes to. */
static struct text *begin_value(struct json *json, const char *key)
{
    assert((key != NULL) == (json->depth > 0 && json->closers[json->depth - 1] == '}'));
    if (json->has_item)
        text_append(&json->text, ",", 1);
    if (json->depth > 0)
        break_line(json);
    if (key) {
        append_quoted(&json->text, key);
        text_append(&json->text, ": ", json->is_indented ? 2 : 1);
    }
    json->has_item = true;
    return &json->text;
}

static void begin_container(struct json *json, const char *key, const char *brackets)
{
    assert(json->depth < JSON_MAX_DEPTH);
    text_append(begin_value(json, key), brackets, 1);
    json->closers[json->depth++] = brackets[1];
    json->has_item = false;
}

struct json json_start(struct arena *arena, bool is_indented)
{
    return (struct json){.text = {.arena = arena}, .is_indented = is_indented};
}

void json_object(struct json *json, const char *key)
{
    begin_container(json, key, "{}");
}

void json_array(struct json *json, const char *key)
{
    begin_container(json, key, "[]");
}

void json_end(struct json *json)
{
    assert(json->depth > 0);
    json->depth--;
    if (json->has_item)
        break_line(json);
    text_append(&json->text, &json->closers[json->depth], 1);
    json->has_item = true;
}

void json_string(struct json *json, const char *key, const char *value)
{
    if (value)
        append_quoted(begin_value(json, key), value);
    else
        json_null(json, key);
}

void json_number(struct json *json, const char *key, double value)
{
    if (!isfinite(value)) {
        json_string(json, key, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
        return;
    }
    /* Fifteen digits read better, where they give the same number back. */
    char digits[32];
    (void)snprintf(digits, sizeof digits, "%.15g", value);
    text_printf(begin_value(json, key), "%.*g", strtod(digits, NULL) == value ? 15 : 17, value);
}

void json_integer(struct json *json, const char *key, int64_t value)
{
    text_printf(begin_value(json, key), "%lld", (long long)value);
}

void json_bool(struct json *json, const char *key, bool value)
{
    text_printf(begin_value(json, key), "%s", value ? "true" : "false");
}

void json_null(struct json *json, const char *key)
{
    text_printf(begin_value(json, key), "null");
}

void json_integers(struct json *json, const char *key, const int64_t *values, int count)
{
    const char *separator = json->is_indented ? ", " : ",";
    text_append(begin_value(json, key), "[", 1);
    for (int i = 0; i < count; i++)
        text_printf(&json->text, "%s%lld", i ? separator : "", (long long)values[i]);
    text_append(&json->text, "]", 1);
}

void json_strings(struct json *json, const char *key, const char *const *values, int count)
{
    json_array(json, key);
    for (int i = 0; i < count; i++)
        json_string(json, NULL, values[i]);
    json_end(json);
}

const char *json_finish(struct json *json)
{
    while (json->depth > 0)
        json_end(json);
    text_append(&json->text, "\n", 1);
    return text_string(&json->text);
}
