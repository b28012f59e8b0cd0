#include "driver/commands/output_names.h"

#include "backend/identifier.h"
#include "driver/outputs/outputs.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>

/* What can be told before any work is done. */
static void check_collisions(struct arena *arena, const struct options *options)
{
    const struct {
        const char *path, *remedy;
    } outputs[] = {
        {options->output.object_path, NULL},
        {options->output.header_path, NULL},
        {options->output.weights_path, NULL},
        {options->output.depfile_path, "give --depfile a name such as model.d"},
        {options->output.report_path, "give --report a name such as model.html"},
        {options->quantize.saved_ranges_path, "give --save-ranges a name such as model.ranges"},
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        if (!outputs[i].path)
            continue;
        refuse_to_overwrite(arena, outputs[i].path, options->import.model_path);
        refuse_to_overwrite(arena, outputs[i].path, options->import.config_path);
        for (size_t k = 0; outputs[i].remedy && k < i; k++)
            if (outputs[k].path && paths_are_same_place(arena, outputs[i].path, outputs[k].path))
                diag_raise(arena->diag, "'%s' is an output already; %s", outputs[i].path,
                           outputs[i].remedy);
    }
}

const char *default_name(struct arena *arena, const char *stem)
{
    if (identifier_is_valid(stem))
        return stem;
    const char *words = identifier_words(arena, stem, "model");
    return identifier_is_valid(words) ? words : text_format(arena, "model_%s", words);
}

static enum container container_of(const char *suffix)
{
    if (strcasecmp(suffix, ".a") == 0)
        return CONTAINER_ARCHIVE;
    return strcasecmp(suffix, ".so") == 0 ? CONTAINER_SHARED_LIBRARY : CONTAINER_NONE;
}

void outputs_name(struct arena *arena, struct options *options)
{
    static const char *const other_kinds[] = {".h", ".c", ".dylib", ".dll", ".lib"};
    if (!options->output.object_path)
        diag_raise(arena->diag, "no object file was named; add one, as in: -o model.o");
    const char *path = options->output.object_path, *file = file_name(path),
               *dot = strrchr(file, '.');
    const char *suffix = dot ? dot : file + strlen(file);
    bool is_object = *file != '\0';
    for (size_t i = 0; i < COUNT_OF(other_kinds); i++)
        is_object = is_object && strcasecmp(suffix, other_kinds[i]) != 0;
    if (!is_object && !options->code.emits_c)
        diag_raise(arena->diag, "-o names an object file, such as model.o, but found '%s'%s", path,
                   strcmp(suffix, ".c") == 0 ? "; for C source, add --emit c" : "");
    if (options->code.emits_c && (strcmp(suffix, ".c") != 0 || strpbrk(file, "\"\\?\r\n")))
        diag_raise(arena->diag,
                   "with --emit c, -o names a C file that #include can spell, such as model.c, but "
                   "found '%s'",
                   path);

    options->output.container = container_of(suffix);
    options->output.header_path = text_format(arena, "%.*s.h", (int)(suffix - path), path);
    if (options->code.emits_c && !options->code.inlines_weights)
        options->output.weights_path =
            text_format(arena, "%.*s.weights.inc", (int)(suffix - path), path);
    if (!options->code.name)
        options->code.name = default_name(arena, arena_copy(arena, file, (size_t)(suffix - file)));
    if (!identifier_is_valid(options->code.name))
        diag_raise(arena->diag, "--name takes a C identifier, such as '%s', but found '%s'",
                   default_name(arena, options->code.name), options->code.name);
    if (strcasecmp(options->code.name, "tfcc") == 0)
        diag_raise(arena->diag, "the prefix '%s' is the runtime's; choose another with --name",
                   options->code.name);

    check_collisions(arena, options);
}
