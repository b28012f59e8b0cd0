/* Writes JSON. Start with `struct json json = json_start(arena, true)`.
 *
 * Each function adds one value, under `key` in an object, or with a NULL key in an array and at the
 * top. The text is valid UTF-8 whatever the strings hold, and may stand inside an HTML script. */
#ifndef TFCC_SUPPORT_JSON_H
#define TFCC_SUPPORT_JSON_H

#include "support/text.h"

#include <stdint.h>

enum { JSON_MAX_DEPTH = 32 };

struct json {
    struct text text;
    bool is_indented, has_item;
    int depth;
    char closers[JSON_MAX_DEPTH];
};

struct json json_start(struct arena *arena, bool is_indented);

/* Each lasts until its json_end. */
void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
void json_end(struct json *json);

/* NULL is written as null, and a byte that is not UTF-8 as U+FFFD. */
void json_string(struct json *json, const char *key, const char *value);

/* NaN and the infinities are written as the strings "NaN", "Infinity" and "-Infinity". */
void json_number(struct json *json, const char *key, double value);

void json_integer(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

/* Whole arrays. */
void json_integers(struct json *json, const char *key, const int64_t *values, int count);
void json_strings(struct json *json, const char *key, const char *const *values, int count);

/* Ends whatever is still open. The text ends in a newline. */
const char *json_finish(struct json *json);

#endif
