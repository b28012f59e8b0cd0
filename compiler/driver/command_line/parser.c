#include "driver/command_line/parser.h"

#include "driver/command_line/given_origin.h"
#include "driver/commands/command_table.h"
#include "driver/options/conflicts.h"
#include "driver/options/option_table.h"
#include "support/file.h"
#include "support/suggest.h"
#include "support/text.h"

#include <getopt.h>
#include <string.h>

/* getopt_long's codes for a word that is no option, and for any long option. */
enum { CODE_MODEL = 1, CODE_LONG = 256 };

struct parser {
    struct arena *arena;
    struct options options;
    string_list *values; /* for each row, in the order given */
};

static bool is_long(const char *name)
{
    return strncmp(name, "--", 2) == 0;
}

static const struct option *long_options(struct arena *arena)
{
    struct option *all = ARENA_ARRAY(arena, struct option, option_row_count + 1), *next = all;
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++)
        if (is_long(row->name))
            *next++ = (struct option){row->name + 2, row->value ? required_argument : no_argument,
                                      NULL, CODE_LONG};
    return all;
}

static const char *short_options(struct arena *arena)
{
    struct text letters = {.arena = arena};
    text_printf(&letters, "-:"); /* '-' keeps the words in order, and ':' leaves messages to us */
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++) {
        const char *name = row->letter ? row->letter : row->name;
        if (!is_long(name))
            text_printf(&letters, "%c%s", name[1], row->value ? ":" : "");
    }
    return text_string(&letters);
}

/* Refuses the abbreviations that getopt_long takes, which any new option could make ambiguous. */
static const struct option_row *find_row(const struct parser *parser, const char *name)
{
    const struct option_row *found = NULL;
    string_list known = {0};
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++) {
        bool is_taken = option_is_for(row, parser->options.command);
        bool matches = strcmp(name, row->name) == 0 || (row->letter && !strcmp(name, row->letter));
        if (matches && (is_taken || !found))
            found = row;
        if (is_taken && is_long(row->name))
            VEC_PUSH(parser->arena, &known, row->name);
    }
    if (!found)
        diag_raise(parser->arena->diag, "unknown option '%s'%s", name,
                   suggest_names(parser->arena, name, known.at, known.count));
    return found;
}

static void take_model(struct parser *parser, const char *path)
{
    struct import_options *import = &parser->options.import;
    if (import->model_path && parser->options.command->reads_inputs) {
        VEC_PUSH(parser->arena, &parser->options.input_files, path);
        return;
    }
    if (import->model_path)
        diag_raise(parser->arena->diag, "expected one model, but found '%s' and '%s'",
                   import->model_path, path);
    import->model_path = path;
}

static void take_option(struct parser *parser, const char *word, int code)
{
    struct arena *arena = parser->arena;
    const char *name = is_long(word) || code == '?'
                           ? arena_copy(arena, word, strcspn(word, "="))
                           : text_format(arena, "-%c", code == ':' ? optopt : code);
    const struct option_row *row = find_row(parser, name);
    if (code == '?')
        diag_raise(arena->diag, "%s takes no value", name);
    if (code == ':' || (row->value && !*optarg && !row->may_be_empty))
        diag_raise(arena->diag, "%s needs a value", word);
    VEC_PUSH(arena, &parser->values[row - option_rows], row->value ? optarg : "");
}

static void read_words(struct parser *parser, int argc, char **argv)
{
    const struct option *names = long_options(parser->arena);
    const char *letters = short_options(parser->arena);
    optind = 0; /* starts afresh, at the first word */
    for (;;) {
        const char *word = argv[optind ? optind : 1];
        int code = getopt_long(argc, argv, letters, names, NULL);
        if (code == -1)
            break;
        if (code == CODE_MODEL)
            take_model(parser, optarg);
        else
            take_option(parser, word, code);
    }
    for (; optind < argc; optind++) /* after "--" */
        take_model(parser, argv[optind]);
}

/* Stores either the switches or the options that have values. */
static void store(struct parser *parser, bool with_values)
{
    for (int i = 0; i < option_row_count; i++) {
        const struct option_row *row = &option_rows[i];
        const string_list *values = &parser->values[i];
        if (!values->count || (row->value != NULL) != with_values)
            continue;
        for (int k = option_repeats(row) ? 0 : values->count - 1; k < values->count; k++)
            row->read(parser->arena, row->name, values->at[k],
                      (char *)&parser->options + row->offset);
    }
}

static void refuse_foreign_options(const struct parser *parser)
{
    const struct command *command = parser->options.command;
    for (int i = 0; i < option_row_count; i++) {
        const struct option_row *row = &option_rows[i];
        const string_list *values = &parser->values[i];
        if (!values->count || option_is_for(row, command) ||
            (row->implied && strcmp(values->at[values->count - 1], row->implied) == 0))
            continue;
        diag_raise(parser->arena->diag, "%s takes no %s",
                   command == default_command ? "a compilation"
                                              : command_words(parser->arena, command),
                   row->name);
    }
}

/* In `tfcc bench -o model.o`, "bench" is a model that has a command's name. */
static bool command_is_model(const struct options *options)
{
    const struct command *command = options->command;
    return command != default_command && !command->respell && !options->import.model_path &&
           (options->output.object_path || options->saved_files.count > 0) &&
           file_exists(command->name);
}

/* Reads the words again, as a compilation of that model. */
static struct options parse_with_model(struct arena *arena, int argc, char **argv)
{
    char **words = ARENA_ARRAY(arena, char *, argc + 2);
    words[0] = argv[0];
    memcpy((void *)(words + 1), (const void *)argv, (size_t)argc * sizeof *argv);
    return options_parse(arena, default_command, argc + 1, words);
}

bool options_only_inform(const struct options *options)
{
    return options->help || options->version || options->print_cflags || options->print_libs;
}

struct options options_parse(struct arena *arena, const struct command *command, int argc,
                             char **argv)
{
    struct parser parser = {.arena = arena,
                            .options = {.command = command},
                            .values = ARENA_ARRAY(arena, string_list, option_row_count)};
    struct options *options = &parser.options;
    read_words(&parser, argc, argv);
    store(&parser, false);
    if (options_only_inform(options))
        return *options;

    store(&parser, true);
    if (command_is_model(options))
        return parse_with_model(arena, argc, argv);
    if (options->code.batch_sizes.count > 1 && command != default_command &&
        !command->takes_options_of)
        diag_raise(arena->diag, "%s works on one size, so its --batch takes no list",
                   command_words(arena, command));
    if (options->code.batch_sizes.count > 0)
        options->import.batch = options->code.batch_sizes.at[0];
    if (command->reads_model && !options->import.model_path)
        diag_raise(arena->diag, "no model was given, as in: %s model.pb%s",
                   command_words(arena, command), command == default_command ? " -o model.o" : "");
    if (!command->reads_model && options->import.model_path)
        diag_raise(arena->diag, "%s takes no model, but found '%s'", command_words(arena, command),
                   options->import.model_path);
    check_import_options(arena, &options->import);
    check_quantize_options(arena, &options->quantize);
    options->import.takes_trained_ranges = has_fixed_ranges(options->quantize.mode);
    options->import.will_quantize = options->quantize.mode != QUANTIZE_NONE;
    options->import.scales_dynamically = options->quantize.mode == QUANTIZE_DYNAMIC;
    if (command->check)
        command->check(arena, options);
    refuse_foreign_options(&parser);
    if (options->import.model_path)
        options->code.origin = origin_of(arena, options->import.model_path, parser.values);
    if (!options->code.name)
        options->code.name = "model";
    return *options;
}
