/* C identifiers made from any text. */
#ifndef TFCC_BACKEND_IDENTIFIER_H
#define TFCC_BACKEND_IDENTIFIER_H

#include "support/map.h"

bool identifier_is_valid(const char *text);

/* The text's runs of ASCII letters and digits, joined by underscores: "a/B:0" gives "a_B_0".
 * `fallback` where it has none. */
const char *identifier_words(struct arena *arena, const char *text, const char *fallback);

const char *identifier_upper(struct arena *arena, const char *identifier);
const char *identifier_lower(struct arena *arena, const char *identifier);

bool identifier_is_keyword(const char *word); /* of C or of C++ */

/* Whether C, C++ or their usual headers take this lower-case word for themselves. */
bool identifier_is_reserved(const char *word);

/* `wanted`, or if that is in `taken`, the first of `wanted`_2, `wanted`_3, ... that is not. The
 * result is added to `taken`. */
const char *identifier_claim(struct arena *arena, struct map *taken, const char *wanted);

/* Any text, with an escape for all that could end a comment, open another, or make a trigraph.
 * In quotes, it is also a string literal of that text. */
const char *comment_text(struct arena *arena, const char *text);

#endif
