#include "driver/outputs.h"

#include "backend/identifier.h"
#include "support/text.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static void refuse_to_overwrite(struct arena *arena, const char *output, const char *input)
{
    struct stat a, b;
    if (input && stat(output, &a) == 0 && stat(input, &b) == 0 && a.st_dev == b.st_dev &&
        a.st_ino == b.st_ino)
        diag_raise(arena->diag, "writing '%s' would destroy the input '%s'; choose another -o",
                   output, input);
}

static const char *default_name(struct arena *arena, const char *stem)
{
    if (identifier_is_valid(stem))
        return stem;
    const char *words = identifier_words(arena, stem, "model");
    return identifier_is_valid(words) ? words : text_format(arena, "model_%s", words);
}

void outputs_name(struct arena *arena, struct options *options)
{
    static const char *const other_kinds[] = {".h", ".c", ".a", ".so", ".dylib", ".dll", ".lib"};
    if (!options->object_path)
        diag_raise(arena->diag, "no object file was named; add one, as in: -o model.o");
    const char *path = options->object_path, *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path, *dot = strrchr(file, '.');
    const char *suffix = dot ? dot : file + strlen(file);
    bool is_object = *file != '\0';
    for (size_t i = 0; i < COUNT_OF(other_kinds); i++)
        is_object = is_object && strcasecmp(suffix, other_kinds[i]) != 0;
    if (!is_object && !options->emits_c)
        diag_raise(arena->diag, "-o names an object file, such as model.o, but found '%s'%s", path,
                   strcmp(suffix, ".c") == 0 ? "; for C source, add --emit c" : "");
    if (options->emits_c && (strcmp(suffix, ".c") != 0 || strpbrk(file, "\"\\?\r\n")))
        diag_raise(arena->diag,
                   "with --emit c, -o names a C file that #include can spell, such as model.c, but "
                   "found '%s'",
                   path);

    options->header_path = text_format(arena, "%.*s.h", (int)(suffix - path), path);
    if (!options->name)
        options->name = default_name(arena, arena_copy(arena, file, (size_t)(suffix - file)));
    if (!identifier_is_valid(options->name))
        diag_raise(arena->diag, "--name takes a C identifier, such as '%s', but found '%s'",
                   default_name(arena, options->name), options->name);
    if (strcasecmp(options->name, "tfcc") == 0)
        diag_raise(arena->diag, "the prefix '%s' is the runtime's; choose another with --name",
                   options->name);

    const char *const outputs[] = {path, options->header_path};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        refuse_to_overwrite(arena, outputs[i], options->import.model_path);
        refuse_to_overwrite(arena, outputs[i], options->import.config_path);
    }
}
