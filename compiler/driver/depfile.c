#include "driver/depfile.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char *spelling(struct arena *arena, const char *path)
{
    struct text word = {.arena = arena};
    for (const char *c = path; *c; c++) {
        if (iscntrl((unsigned char)*c) || strchr("\\;|", *c))
            diag_raise(arena->diag,
                       "a depfile cannot name '%s', as it has a control character, '\\', ';' or "
                       "'|'; rename it",
                       text_printable(arena, path));
        if (strchr("$ #:", *c))
            text_printf(&word, *c == '$' ? "$" : "\\");
        text_append(&word, c, 1);
    }
    return text_string(&word);
}

struct bytes depfile_text(struct arena *arena, const char *output, const struct file_log *inputs)
{
    const char *folder = *output == '/' ? file_real_path(arena, ".") : NULL;
    struct text rule = {.arena = arena}, empty_rules = {.arena = arena};
    text_printf(&rule, "%s:", spelling(arena, output));
    for (int i = 0; i < inputs->paths.count; i++) {
        const char *path = inputs->paths.at[i];
        path = spelling(arena,
                        folder && *path != '/' ? text_format(arena, "%s/%s", folder, path) : path);
        /* To Make, a first word such as lr=0.1/model.pb would set a variable. */
        if (i == 0 && strchr(path, '='))
            text_printf(&rule, " /dev/null");
        text_printf(&rule, " \\\n  %s", path);
        /* With a rule of its own, an input that is gone does not stop Make. */
        if (!strpbrk(path, "=%"))
            text_printf(&empty_rules, "%s:\n", path);
    }
    text_printf(&rule, "\n%s", text_string(&empty_rules));
    return (struct bytes){rule.bytes, rule.length};
}
