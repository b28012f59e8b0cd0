#include "driver/command_line/given_origin.h"

#include "driver/options/option_table.h"
#include "support/file.h"

#include <string.h>

/* These only say what else to write or to print. */
static const char without_effect[] = "-o --report --json --depfile --quiet --dump --save-ranges";

static const char *last_name(struct arena *arena, const char *path)
{
    const char *name = file_last_part(arena, path);
    bool is_nameless = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
    return is_nameless && file_exists(path) ? file_name(file_real_path(arena, path)) : name;
}

/* A value may be NAME=FILE, but a path may have that sign too. */
static const char *without_folders(struct arena *arena, const struct option_row *row,
                                   const char *value)
{
    const char *sign = strchr(value, '=');
    bool is_named = sign && strchr(row->value, '=') && !file_exists(value);
    const char *path = is_named ? sign + 1 : value;
    return text_format(arena, "%.*s%s", (int)(path - value), value, last_name(arena, path));
}

struct origin origin_of(struct arena *arena, const char *model_path, const string_list *values)
{
    struct text words = {.arena = arena};
    for (int i = 0; i < option_row_count; i++) {
        const struct option_row *row = &option_rows[i];
        if (values[i].count == 0 || word_position(without_effect, row->name) >= 0)
            continue;
        for (int k = option_repeats(row) ? 0 : values[i].count - 1; k < values[i].count; k++) {
            const char *value = values[i].at[k];
            text_printf(&words, "%s%s", words.length ? " " : "", row->name);
            if (row->kind != VALUE_TEXT)
                value = without_folders(arena, row, value);
            if (row->value)
                text_printf(&words, "%s%s", row->name[1] == '-' ? " " : "",
                            *value ? text_shell_word(arena, value) : "''");
        }
    }
    return (struct origin){last_name(arena, model_path), text_string(&words)};
}
