#include "backend/identifier.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

#define LETTERS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

/* In these lists, each word has a space on both sides. First, those of C23 and C++23. */
static const char keywords[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await"
    " co_return co_yield compl concept const const_cast consteval constexpr constinit continue"
    " decltype default delete do double dynamic_cast else enum explicit export extern false float"
    " for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator"
    " or or_eq private protected public register reinterpret_cast requires restrict return short"
    " signed sizeof static static_assert static_cast struct switch template this thread_local throw"
    " true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void"
    " volatile while xor xor_eq ";

/* The lower-case macros of standard headers, of compilers, of Windows and of Qt. */
static const char macros[] =
    " complex errno imaginary math_errhandling noreturn stderr stdin stdout"
    " i386 linux sun unix cdecl far interface near pascal small emit signals slots ";

bool identifier_is_valid(const char *text)
{
    return *text && !isdigit((unsigned char)*text) && !text[strspn(text, LETTERS_AND_DIGITS "_")];
}

const char *identifier_words(struct arena *arena, const char *text, const char *fallback)
{
    struct text words = {.arena = arena};
    while (*(text += strcspn(text, LETTERS_AND_DIGITS))) {
        size_t length = strspn(text, LETTERS_AND_DIGITS);
        if (words.length)
            text_append(&words, "_", 1);
        text_append(&words, text, length);
        text += length;
    }
    return words.length ? words.bytes : fallback;
}

static const char *convert(struct arena *arena, const char *identifier, int (*conversion)(int))
{
    char *copy = arena_copy(arena, identifier, strlen(identifier));
    for (char *c = copy; *c; c++)
        *c = (char)conversion((unsigned char)*c);
    return copy;
}

const char *identifier_upper(struct arena *arena, const char *identifier)
{
    return convert(arena, identifier, toupper);
}

const char *identifier_lower(struct arena *arena, const char *identifier)
{
    return convert(arena, identifier, tolower);
}

static bool is_listed(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *space = list; space; space = strchr(space + 1, ' '))
        if (strncmp(space + 1, word, length) == 0 && space[length + 1] == ' ')
            return true;
    return false;
}

bool identifier_is_keyword(const char *word)
{
    return is_listed(keywords, word);
}

bool identifier_is_reserved(const char *word)
{
    size_t length = strlen(word);
    bool is_posix_type = length > 2 && strcmp(word + length - 2, "_t") == 0;
    return is_posix_type || is_listed(keywords, word) || is_listed(macros, word);
}

const char *identifier_claim(struct arena *arena, struct map *taken, const char *wanted)
{
    /* Each name maps to the last number that was tried after it. */
    const char *name = wanted;
    int *number = map_get(taken, wanted);
    while (map_get(taken, name))
        name = text_format(arena, "%s_%d", wanted, ++*number);
    int *first = ARENA_NEW(arena, int);
    *first = 1;
    map_put(arena, taken, name, first);
    return name;
}

const char *comment_text(struct arena *arena, const char *text)
{
    struct text escaped = {.arena = arena};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (isprint(*c) && !strchr("*?\"\\", *c))
            text_append(&escaped, c, 1);
        else
            text_printf(&escaped, "\\%03o", *c);
    }
    return text_string(&escaped);
}
