/* Text that grows in an arena. Start with `struct text text = {.arena = arena}`. */
#ifndef TFCC_SUPPORT_TEXT_H
#define TFCC_SUPPORT_TEXT_H

#include "support/vec.h"

typedef VEC(const char *) string_list;

struct text {
    struct arena *arena;
    char *bytes;
    size_t length, capacity;
};

void text_append(struct text *text, const void *bytes, size_t count);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
const char *text_string(const struct text *text);

/* The string with a question mark for each control character. */
const char *text_printable(struct arena *arena, const char *string);

/* The length of the control character at `at`, or 0 if there is none. */
size_t text_control_bytes(const char *at);

/* The position of `word` among `words`, which spaces part, or -1. */
int word_position(const char *words, const char *word);

/* The string as one word of a shell's command. */
const char *text_shell_word(struct arena *arena, const char *string);

/* What stands between the commas, without the blanks around it. An item may be empty. */
string_list text_items(struct arena *arena, const char *list);

/* One formatted string. */
const char *text_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
