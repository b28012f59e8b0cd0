#include "driver/options/option_values.h"

#include "driver/options/stage_options.h"
#include "frontend/frontend.h"
#include "quantize/report.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <tfcc_rt.h>

void read_switch(struct arena *arena, const char *option, const char *text, void *field)
{
    (void)arena, (void)option, (void)text;
    *(bool *)field = true;
}

void read_text(struct arena *arena, const char *option, const char *text, void *field)
{
    (void)arena, (void)option;
    *(const char **)field = text;
}

void read_list(struct arena *arena, const char *option, const char *text, void *field)
{
    (void)option;
    VEC_PUSH(arena, (string_list *)field, text);
}

static int64_t parse_count(struct arena *arena, const char *option, const char *text, int64_t most)
{
    char *end = NULL;
    errno = 0;
    int64_t count = strtoll(text, &end, 10);
    if (*end || errno || count < 1 || count > most)
        diag_raise(arena->diag, "%s takes a whole number from 1 %s, but found '%s'", option,
                   most < INT64_MAX ? text_format(arena, "to %d", (int)most) : "up", text);
    return count;
}

void read_count(struct arena *arena, const char *option, const char *text, void *field)
{
    *(int64_t *)field = parse_count(arena, option, text, INT64_MAX);
}

void read_counts(struct arena *arena, const char *option, const char *text, void *field)
{
    struct dims *counts = field;
    string_list items = text_items(arena, text);
    if (items.count > MAX_RANK)
        diag_raise(arena->diag, "%s takes up to %d numbers, but found %d", option, MAX_RANK,
                   items.count);
    for (int i = 0; i < items.count; i++) {
        int64_t count = parse_count(arena, option, items.at[i], INT64_MAX);
        if (dims_find(*counts, count) >= 0)
            diag_raise(arena->diag, "%s lists %s twice", option, items.at[i]);
        int place = 0;
        while (place < counts->count && counts->at[place] < count)
            place++;
        *counts = dims_insert(*counts, place, count);
    }
}

void read_threads(struct arena *arena, const char *option, const char *text, void *field)
{
    *(int *)field = (int)parse_count(arena, option, text, TFCC_MAX_THREADS);
}

/* An input's name may hold colons and equals signs, so the text is taken apart from its end. */
void read_stream(struct arena *arena, const char *option, const char *text, void *field)
{
    const char *equals = strrchr(text, '='), *axis = equals;
    while (axis && axis > text && axis[-1] != ':')
        axis--;
    char *axis_end = NULL, *step_end = NULL;
    struct stream_choice choice = {0};
    if (equals) {
        choice.axis = strtoll(axis, &axis_end, 10);
        choice.step = strtoll(equals + 1, &step_end, 10);
    }
    if (!equals || axis == equals || axis_end != equals || *step_end || choice.step < 1)
        diag_raise(arena->diag,
                   "%s takes the number of an axis and a step from 1 up, as in 1=2 or audio:0=320, "
                   "but found '%s'",
                   option, text);
    if (axis > text)
        choice.input = text_format(arena, "%.*s", (int)(axis - 1 - text), text);
    *(struct stream_choice *)field = choice;
}

void read_amount(struct arena *arena, const char *option, const char *text, void *field)
{
    char *end = NULL;
    double amount = strtod(text, &end);
    if (end == text || *end || !(amount >= 0) || isinf(amount))
        diag_raise(arena->diag, "%s takes a number from 0 up, such as 0.5 or 1e-4, but found '%s'",
                   option, text);
    *(const double **)field = arena_copy(arena, &amount, sizeof amount);
}

void read_decibels(struct arena *arena, const char *option, const char *text, void *field)
{
    double decibels = -INFINITY;
    if (strcmp(text, "off") != 0) {
        char *end = NULL;
        decibels = strtod(text, &end);
        if (end == text || !isfinite(decibels) ||
            (*end && strcasecmp(end + strspn(end, " "), "dB") != 0))
            diag_raise(arena->diag,
                       "%s takes a number of decibels, such as 20, or 'off', but found '%s'",
                       option, text);
    }
    *(const double **)field = arena_copy(arena, &decibels, sizeof decibels);
}

/* K, KB and KiB are all 1024 bytes, as in a linker script or a data sheet. */
void read_size(struct arena *arena, const char *option, const char *text, void *field)
{
    static const char prefixes[] = "KMG";
    char *end = NULL;
    double bytes = strtod(text, &end);
    const char *unit = end + strspn(end, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes = ldexp(bytes, 10 * (int)(prefix - prefixes + 1));
        unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || !(bytes >= 1 && bytes < 0x1p62) ||
        (!prefix && memchr(text, '.', (size_t)(end - text))))
        diag_raise(arena->diag, "%s takes a size, such as 65536, 64K or 1.5MiB, but found '%s'",
                   option, text);
    *(int64_t *)field = (int64_t)bytes;
}

void read_level(struct arena *arena, const char *option, const char *text, void *field)
{
    if (strcmp(text, "s") != 0 && strcmp(text, "2") != 0)
        diag_raise(arena->diag, "unknown option '%s%s'; there are -O2 and -Os", option, text);
    *(bool *)field = *text == 's';
}

void read_form(struct arena *arena, const char *option, const char *text, void *field)
{
    if (strcmp(text, "c") != 0 && strcmp(text, "object") != 0)
        diag_raise(arena->diag, "%s takes 'object' or 'c', but found '%s'", option, text);
    *(bool *)field = *text == 'c';
}

void read_quantize_mode(struct arena *arena, const char *option, const char *text, void *field)
{
    for (enum quantize_mode mode = QUANTIZE_INT8; mode <= QUANTIZE_BF16; mode++)
        if (strcmp(text, quantize_mode_name(mode)) == 0) {
            *(enum quantize_mode *)field = mode;
            return;
        }
    diag_raise(arena->diag, "%s takes int8, int16, bf16, weights, fp16 or dynamic, but found '%s'",
               option, text);
}
