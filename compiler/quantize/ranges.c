#include "quantize/ranges.h"

#include "support/text.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 2 };

static const char *const kind_words[RECORD_KINDS] = {"range", "means", "shares", "wide"};
static const int kind_digits[RECORD_KINDS] = {6, 4, 2, 0};

const struct record *ranges_find(const struct ranges *ranges, enum record_kind kind,
                                 const char *name)
{
    return ranges && name ? map_get(&ranges->by_name[kind], name) : NULL;
}

static struct record *new_record(struct arena *arena, struct ranges *ranges, enum record_kind kind,
                                 const char *name)
{
    struct record *record = ARENA_NEW(arena, struct record);
    *record = (struct record){.kind = kind, .name = name};
    VEC_PUSH(arena, &ranges->records, record);
    map_put(arena, &ranges->by_name[kind], name, record);
    return record;
}

void ranges_add(struct arena *arena, struct ranges *ranges, enum record_kind kind, const char *name,
                const double *numbers, int64_t count)
{
    struct record *record = new_record(arena, ranges, kind, name);
    for (int64_t i = 0; i < count; i++) {
        char digits[32];
        (void)snprintf(digits, sizeof digits, "%.*g", kind_digits[kind], numbers[i]);
        VEC_PUSH(arena, &record->numbers, strtod(digits, NULL));
    }
}

struct ranges *ranges_copy(struct arena *arena, const struct ranges *ranges)
{
    struct ranges *copy = ARENA_NEW(arena, struct ranges);
    copy->model = ranges->model;
    for (int i = 0; i < ranges->records.count; i++) {
        const struct record *record = ranges->records.at[i];
        new_record(arena, copy, record->kind, record->name)->numbers = record->numbers;
    }
    return copy;
}

static void write_name(struct text *out, const char *name)
{
    text_printf(out, "\"");
    for (const unsigned char *c = (const unsigned char *)name; *c; c++)
        text_printf(out, *c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "\\x%02x" : "%c", *c);
    text_printf(out, "\"");
}

/* The first that has all the records' kinds. */
static int version_of(const struct ranges *ranges)
{
    for (int i = 0; i < ranges->records.count; i++)
        if (ranges->records.at[i]->kind > RECORD_MEANS)
            return FORMAT_VERSION;
    return 1;
}

struct bytes ranges_text(struct arena *arena, const struct ranges *ranges)
{
    struct text out = {.arena = arena};
    text_printf(&out, "tfcc ranges %d\n", version_of(ranges));
    if (ranges->model)
        text_printf(&out, "model %016" PRIx64 "\n", ranges->model);
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
        for (int i = 0; i < ranges->records.count; i++) {
            const struct record *record = ranges->records.at[i];
            if (record->kind != kind)
                continue;
            text_printf(&out, "%s ", kind_words[kind]);
            write_name(&out, record->name);
            for (int k = 0; k < record->numbers.count; k++)
                text_printf(&out, " %.*g", DBL_DIG, record->numbers.at[k]);
            text_printf(&out, "\n");
        }
    text_printf(&out, "end\n");
    return (struct bytes){out.bytes, out.length};
}

struct reader {
    struct arena *arena;
    const char *path, *at;
    int line;
};

#define BLANKS " \t"
#define LINE_ENDS "\r\n"

static _Noreturn void expected(const struct reader *r, const char *what)
{
    enum { MOST_QUOTED = 40 };
    int length = (int)strcspn(r->at, BLANKS LINE_ENDS);
    const char *word =
        text_format(r->arena, "'%.*s'", length < MOST_QUOTED ? length : MOST_QUOTED, r->at);
    if (length == 0)
        word = *r->at ? "the end of the line" : "the end of the file, which may be cut short";
    diag_raise(r->arena->diag, "%s:%d: expected %s, but found %s", r->path, r->line, what,
               text_printable(r->arena, word));
}

static bool at_line_end(struct reader *r)
{
    r->at += strspn(r->at, BLANKS);
    if (*r->at == '#')
        r->at += strcspn(r->at, LINE_ENDS);
    return strchr(LINE_ENDS, *r->at) != NULL;
}

static void skip_empty_lines(struct reader *r)
{
    for (; at_line_end(r) && *r->at; r->line++)
        r->at += strncmp(r->at, "\r\n", 2) == 0 ? 2 : 1;
}

static void end_line(struct reader *r)
{
    if (!at_line_end(r))
        expected(r, "the end of the line");
    skip_empty_lines(r);
}

static bool take_word(struct reader *r, const char *word)
{
    r->at += strspn(r->at, BLANKS);
    size_t length = strcspn(r->at, BLANKS LINE_ENDS "#");
    if (length != strlen(word) || strncmp(r->at, word, length) != 0)
        return false;
    r->at += length;
    return true;
}

static double take_number(struct reader *r)
{
    char *end = NULL;
    double number = at_line_end(r) ? NAN : strtod(r->at, &end);
    if (!end || !(fabs(number) < ldexp(1, FLT_MAX_EXP)) || end == r->at ||
        !strchr(BLANKS LINE_ENDS "#", *end))
        expected(r, "a finite number, such as -1.5");
    r->at = end;
    return number;
}

static const char *take_name(struct reader *r)
{
    if (at_line_end(r) || *r->at != '"')
        expected(r, "a node's name in straight double quotes");
    struct text name = {.arena = r->arena};
    for (r->at++; *r->at != '"'; r->at++) {
        char c = *r->at;
        if (strchr(LINE_ENDS, c))
            expected(r, "the name's closing quote");
        if (c == '\\') {
            if (r->at[1] != 'x' || !isxdigit((unsigned char)r->at[2]) ||
                !isxdigit((unsigned char)r->at[3]))
                expected(r, "an escape such as \\x22");
            c = (char)strtol((char[]){r->at[2], r->at[3], 0}, NULL, 16);
            r->at += 3;
        }
        text_append(&name, &c, 1);
    }
    r->at++;
    return text_string(&name);
}

static void take_record(struct reader *r, struct ranges *ranges, enum record_kind kind)
{
    const char *name = take_name(r);
    if (ranges_find(ranges, kind, name))
        diag_raise(r->arena->diag, "%s:%d: '%s' has a %s line already; keep one of them", r->path,
                   r->line, text_printable(r->arena, name), kind_words[kind]);
    struct record *record = new_record(r->arena, ranges, kind, name);
    if (kind == RECORD_WIDE)
        return;
    do
        VEC_PUSH(r->arena, &record->numbers, take_number(r));
    while (kind == RECORD_RANGE ? record->numbers.count < 2 : !at_line_end(r));
    if (kind == RECORD_RANGE && record->numbers.at[0] > record->numbers.at[1])
        diag_raise(r->arena->diag, "%s:%d: the range runs from %g down to %g; put the lesser first",
                   r->path, r->line, record->numbers.at[0], record->numbers.at[1]);
    for (int i = 0; i < record->numbers.count && kind == RECORD_SHARES; i++)
        if (record->numbers.at[i] < 0 || record->numbers.at[i] > 1)
            diag_raise(r->arena->diag, "%s:%d: a share runs from 0 to 1, but one is %g", r->path,
                       r->line, record->numbers.at[i]);
}

static void take_heading(struct reader *r, struct bytes text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strlen(text.data) < text.size)
        diag_raise(r->arena->diag,
                   "%s is binary or UTF-16; --ranges takes the UTF-8 text that --save-ranges "
                   "writes, and --calibration takes samples",
                   r->path);
    r->at += strncmp(r->at, byte_order_mark, 3) == 0 ? 3 : 0;
    skip_empty_lines(r);
    if (!take_word(r, "tfcc") || !take_word(r, "ranges"))
        expected(r, "'tfcc ranges', with which --save-ranges begins its file");
    double version = take_number(r);
    if (version != 1 && version != FORMAT_VERSION)
        diag_raise(r->arena->diag,
                   "%s has version %g, and this tfcc reads versions up to %d; use a later tfcc, or "
                   "calibrate again",
                   r->path, version, FORMAT_VERSION);
    end_line(r);
}

static uint64_t take_digest(struct reader *r)
{
    size_t digits = at_line_end(r) ? 0 : strspn(r->at, "0123456789abcdefABCDEF");
    if (digits != 2 * sizeof(uint64_t))
        expected(r, "16 hexadecimal digits");
    uint64_t digest = strtoull(r->at, NULL, 16);
    r->at += digits;
    return digest;
}

struct ranges *ranges_parse(struct arena *arena, const char *path, struct bytes text)
{
    struct reader r = {arena, path, text.data, 1};
    struct ranges *ranges = ARENA_NEW(arena, struct ranges);
    for (take_heading(&r, text); !take_word(&r, "end"); end_line(&r)) {
        if (take_word(&r, "model"))
            ranges->model = take_digest(&r);
        else if (take_word(&r, kind_words[RECORD_RANGE]))
            take_record(&r, ranges, RECORD_RANGE);
        else if (take_word(&r, kind_words[RECORD_MEANS]))
            take_record(&r, ranges, RECORD_MEANS);
        else if (take_word(&r, kind_words[RECORD_SHARES]))
            take_record(&r, ranges, RECORD_SHARES);
        else if (take_word(&r, kind_words[RECORD_WIDE]))
            take_record(&r, ranges, RECORD_WIDE);
        else
            expected(&r, "'range', 'means', 'shares', 'wide' or 'end'");
    }
    end_line(&r);
    if (*r.at)
        expected(&r, "nothing after 'end'");
    return ranges;
}

/* A plain sum of the elements' bits: stored files keep it, so it must depend on no layout. */
static uint64_t graph_digest(const struct hlo_graph *graph)
{
    uint64_t digest = 0;
    for (int id = 0; id < graph->nodes.count; id++) {
        const struct hlo_node *node = graph->nodes.at[id];
        for (int i = 0; i < node->attrs->graph_count; i++)
            digest += graph_digest(node->attrs->graphs[i]);
        const struct literal *literal = node->attrs->literal;
        if (!literal || literal->type != DTYPE_F32 || literal_is_uniform(literal))
            continue;
        for (int64_t i = 0; i < literal->count; i++) {
            uint32_t bits;
            memcpy(&bits, (const float *)literal->data + i, sizeof bits);
            digest += (uint64_t)bits * bits;
        }
    }
    return digest;
}

uint64_t weights_digest(const struct hlo_module *module)
{
    uint64_t digest = 0;
    for (int i = 0; i < module->entries.count; i++)
        digest += graph_digest(module->entries.at[i]->graph);
    return digest;
}
