/* Keeps the layers and their rooms apart, as docs/architecture.md describes them. */
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

#include <string.h>

/* `uses` names the others of its table whose headers a part may include. */
struct part {
    const char *name, *uses;
};

static const struct part layers[] = {
    {"support", ""},
    {"target", "support"},
    {"hlo", "support"},
    {"sizes", "support hlo"},
    {"compose", "support hlo sizes"},
    {"frontend", "support hlo sizes compose"},
    {"passes", "support target hlo"},
    {"quantize", "support target hlo compose passes"},
    {"loop", "support target hlo"},
    {"lower", "support target hlo passes loop"},
    {"backend", "support target hlo loop lower"},
    {"driver", "support target hlo frontend passes quantize loop lower backend"},
};

/* These rule the includes within a layer. A room is a folder of it, or a module at its top. "." is
 * all the other files at the top. A room may use only rooms that are listed before it. */
static const struct room {
    const char *layer;
    struct part part;
} rooms[] = {
    {"frontend", {"protobuf", ""}},
    {"frontend", {".", ""}},
    {"frontend", {"import", "."}},
    {"frontend", {"survey", ". import"}},
    {"frontend", {"tensorflow", ". protobuf import survey"}},
    {"frontend", {"flatbuffers", ""}},
    {"frontend", {"tflite", ". flatbuffers import survey"}},
    {"frontend", {"onnx", ". protobuf import survey"}},
    {"frontend", {"stablehlo", ". flatbuffers import"}},
    {"frontend", {"frontend", ". import survey tensorflow onnx tflite stablehlo"}},

    {"passes", {".", ""}},
    {"passes", {"integers", "."}},
    {"passes", {"legalize", ". integers"}},
    {"passes", {"simplify", "."}},
    {"passes", {"control", "."}},
    {"passes", {"pruning", "."}},
    {"passes", {"batches", "."}},
    {"passes", {"streaming", ". batches"}},
    {"passes", {"fusion", "."}},
    {"passes", {"memory", ". fusion"}},

    {"lower", {".", ""}},
    {"lower", {"weights", "."}},
    {"lower", {"emit", ". weights"}},
    {"lower", {"products", ". weights emit"}},
    {"lower", {"kernels", ". weights emit products"}},
    {"lower", {"schedule", ". weights emit kernels"}},
    {"lower", {"program", ". weights emit kernels schedule"}},
    {"lower", {"lower", ". weights schedule program"}},

    {"backend", {".", ""}},
    {"backend", {"objects", "."}},
    {"backend", {"interface", "."}},
    {"backend", {"c", ". interface"}},
    {"backend", {"llvm", ". objects"}},

    {"driver", {"system", ""}},
    {"driver", {"options", ""}},
    {"driver", {"running", "options"}},
    {"driver", {"quantizing", "options running"}},
    {"driver", {"stages", "options"}},
    {"driver", {"outputs", "system options"}},
    {"driver", {"reports", "quantizing stages"}},
    {"driver", {"compile", "options quantizing stages outputs reports"}},
    {"driver", {"commands", "system options running quantizing stages outputs reports compile"}},
    {"driver", {"command_line", "options commands"}},
    {"driver", {"manual", "options commands command_line"}},
    {"driver", {".", "system commands command_line"}},
};

/* A header whose name holds the mark may be included only in those folders. */
static const struct library {
    const char *mark, *folders;
} libraries[] = {
    {"llvm-c/", "backend/llvm"},
    {"llvm/Config/", "backend/llvm"},
    {"protobuf-c", "frontend/protobuf frontend/tensorflow frontend/onnx"},
    {".pb-c.h", "frontend/protobuf frontend/tensorflow frontend/onnx"},
    {"tfcc_rt.h", "backend driver"},
};

/* The modules that call each other by design. Both files of a pair say why. */
static const struct pair {
    const char *first, *second;
} pairs[] = {
    {"lower/emit/emitter", "lower/emit/inline_reduction"},
    {"lower/kernels/kernel", "lower/kernels/bands"},
};

/* Prints "FILE HEADER" for each include under the current folder. */
#define LIST_INCLUDES                                                                             \
    "grep -rE '^ *# *include *[<\"]' . | sed -E 's|^\\./([^:]*):[^<\"]*.([^>\"]*).*|\\1 \\2|' | " \
    "LC_ALL=C sort"

/* These print "USER USED" for modules, each of which is a source with its header. The second goes
 * by the symbols in $OBJECTS, since a header need not have the name of the file that defines. */
static const char uses_by_includes[] = LIST_INCLUDES " | sed -nE 's/\\.[ch] (.*)\\.h$/ \\1/p'";
static const char uses_by_symbols[] =
    "find . -name '*.c' | sed -E \"s|^\\./([a-z]+)/.*|$OBJECTS/tfcc_\\1.dir/&.o|\" |\n"
    "while read -r object; do if [ -f \"$object\" ]; then printf '%s\\0' \"$object\"; fi; done |\n"
    "xargs -0 nm -gAP | sed -E 's|.*\\.dir/\\./(.*)\\.c\\.o:|\\1|' |\n"
    "awk '$3 == \"U\" { wants[$1 \" \" $2] } $3 != \"U\" { home[$2] = $1 }\n"
    "     END { for (w in wants) { split(w, p); if (p[2] in home) print p[1], home[p[2]] } }'";

static bool has_word(const char *words, const char *word)
{
    return word_position(words, word) >= 0;
}

/* A path's first name, without any extension. */
static const char *first_name(const char *path)
{
    return text_format(test_arena, "%.*s", (int)strcspn(path, "/."), path);
}

static const struct part *find_layer(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(layers) && strchr(path, '/'); i++)
        if (strcmp(layers[i].name, first_name(path)) == 0)
            return &layers[i];
    return NULL;
}

static const struct part *find_room(const char *layer, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(rooms); i++)
        if (strcmp(rooms[i].layer, layer) == 0 && strcmp(rooms[i].part.name, name) == 0)
            return &rooms[i].part;
    return NULL;
}

/* NULL in a folder that has no row. */
static const struct part *room_of(const struct part *layer, const char *path)
{
    const char *rest = strchr(path, '/') + 1;
    const struct part *room = find_room(layer->name, first_name(rest));
    return room || strchr(rest, '/') ? room : find_room(layer->name, ".");
}

static bool may_use(const struct part *user, const struct part *used)
{
    return user && used && (user == used || has_word(user->uses, used->name));
}

static bool may_include(const char *file, const char *header)
{
    const struct part *layer = find_layer(file), *owner = find_layer(header);
    if (!layer || strstr(header, "../"))
        return false;
    if (owner == layer && find_room(layer->name, "."))
        return may_use(room_of(layer, file), room_of(layer, header));
    if (owner)
        return may_use(layer, owner);
    const char *room =
        text_format(test_arena, "%s/%s", layer->name, first_name(strchr(file, '/') + 1));
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strstr(header, libraries[i].mark))
            return has_word(libraries[i].folders, layer->name) ||
                   has_word(libraries[i].folders, room);
    return true;
}

/* The forbidden includes of one layer of a tree, a line for each. */
static const char *trespasses(const char *tree, const char *layer)
{
    const char *list =
        shell(text_format(test_arena, "cd \"%s\"\n%s | grep '^%s/'", tree, LIST_INCLUDES, layer));
    struct text found = {.arena = test_arena};
    char *rest = NULL;
    for (const char *file = strtok_r(arena_copy(test_arena, list, strlen(list) + 1), " ", &rest);
         file; file = strtok_r(NULL, " ", &rest)) {
        const char *header = strtok_r(NULL, "\n", &rest);
        if (!may_include(file, header))
            text_printf(&found, "%s %s\n", file, header);
    }
    return text_string(&found);
}

/* The first modules that tsort finds on circles, a line for each. A pair counts as one module. */
static const char *circles(const char *tree, const char *objects, const char *list_uses)
{
    struct text joins = {.arena = test_arena};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        text_printf(&joins, "s|^%s$|%s|;", pairs[i].second, pairs[i].first);
    return shell(
        text_format(test_arena,
                    "OBJECTS=\"%s\"; (cd \"%s\"\n%s) >uses; test -s uses\n"
                    "tr ' ' '\\n' <uses | sed '%s' | { tsort 2>&1 >/dev/null || true; } |\n"
                    "sed -n 's|^tsort: \\(.*/.*\\)|\\1|p' | LC_ALL=C sort -u | sed 40q",
                    objects, tree, list_uses, joins.bytes));
}

/* Adds a line to a file of the made-up tree. */
static void add_line(const char *file, const char *line)
{
    shell(text_format(test_arena, "mkdir -p \"$(dirname tree/%s)\"; echo '%s' >>tree/%s", file,
                      line, file));
}

static void add_include(const char *file, const char *header)
{
    add_line(file, text_format(test_arena, "#include \"%s\"", header));
}

TEST_EACH(a_layer_includes_only_what_it_may_use, COUNT_OF(layers))
{
    const char *found = trespasses("$SOURCE/compiler", layers[_i].name);
    ck_assert_msg(!*found, "forbidden includes:\n%.3000s", found);
}

TEST(the_rooms_of_a_layer_form_an_order)
{
    for (size_t i = 0; i < COUNT_OF(rooms); i++)
        for (size_t later = i; later < COUNT_OF(rooms); later++)
            ck_assert(strcmp(rooms[i].layer, rooms[later].layer) != 0 ||
                      !has_word(rooms[i].part.uses, rooms[later].part.name));
}

TEST(no_modules_include_each_other)
{
    ck_assert_str_eq(circles("$SOURCE/compiler", "", uses_by_includes), "");
}

TEST(no_modules_call_each_other)
{
    ck_assert_str_eq(circles("$SOURCE/compiler", "$BUILD/compiler/CMakeFiles", uses_by_symbols),
                     "");
}

static const struct example {
    const char *file, *allowed, *forbidden;
} examples[] = {
    {"hlo/a.c", "support/map.h", "lower/lower.h"},
    {"hlo/a.c", "sys/stat.h", "hlo/../loop/loop.h"},
    {"hlo/a.c", "hlo/graph.h", "tfcc_rt.h"},
    {"compose/array/a.c", "hlo/builder.h", "frontend/import/op.h"},
    {"lower/emit/a.c", "lower/weights/packing.h", "lower/products/tiling.h"},
    {"lower/program/a.h", "lower/options.h", "lower/lower.h"},
    {"lower/options.h", "target/target.h", "lower/emit/index.h"},
    {"lower/lower.c", "lower/program/state.h", "lower/unlisted/a.h"},
    {"passes/fusion/a.c", "passes/match.h", "passes/memory/footprint.h"},
    {"backend/objects/a.c", "backend/template.h", "backend/llvm/jit.h"},
    {"backend/c/a.c", "tfcc_rt.h", "llvm-c/Core.h"},
    {"backend/llvm/a.c", "llvm-c/Core.h", "graph.pb-c.h"},
    {"frontend/import/a.c", "compose/formula.h", "frontend/tensorflow/graph/tensor.h"},
    {"frontend/import/a.c", "frontend/import/b.h", "protobuf-c/protobuf-c.h"},
    {"frontend/survey/a.c", "frontend/import/b.h", "frontend/unlisted/reader.h"},
    {"frontend/tensorflow/ops/a.c", "graph.pb-c.h", "passes/match.h"},
};

TEST_EACH(each_kind_of_trespass_is_found, COUNT_OF(examples))
{
    const struct example *example = &examples[_i];
    add_include(example->file, example->allowed);
    add_line(example->file, text_format(test_arena, "#include <%s>", example->forbidden));
    ck_assert_str_eq(trespasses("tree", first_name(example->file)),
                     text_format(test_arena, "%s %s\n", example->file, example->forbidden));
}

TEST(a_circle_of_includes_is_found_unless_it_is_just_a_listed_pair)
{
    add_include("lower/kernels/kernel.c", "lower/kernels/kernel.h");
    add_include("lower/kernels/kernel.c", "lower/kernels/bands.h");
    add_include("lower/kernels/bands.c", "lower/kernels/kernel.h");
    add_include("lower/kernels/bands.c", "lower/kernels/third.h");
    ck_assert_str_eq(circles("tree", "", uses_by_includes), "");
    add_include("lower/kernels/third.h", "lower/kernels/kernel.h");
    ck_assert_str_eq(circles("tree", "", uses_by_includes),
                     "lower/kernels/kernel\nlower/kernels/third\n");
}

TEST(a_circle_of_calls_is_found)
{
    add_line("hlo/a.c", "void b(void); void a(void) { b(); }");
    add_line("hlo/b.c", "void a(void); void b(void) { a(); }");
    add_line("hlo/c.c", "void a(void); void c(void) { a(); }");
    shell("mkdir -p tfcc_hlo.dir/hlo\n"
          "for name in a b c; do $CC -c tree/hlo/$name.c -o tfcc_hlo.dir/hlo/$name.c.o; done");
    ck_assert_str_eq(circles("tree", "$PWD", uses_by_symbols), "hlo/a\nhlo/b\n");
}

TEST(every_folder_is_a_layer_and_is_documented)
{
    struct text names = {.arena = test_arena};
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        text_printf(&names, "%s/\n", layers[i].name);
    shell_write("layers", names.bytes);
    ck_assert_str_eq(
        shell("sed -nE 's/^\\| `([a-z]+\\/)` \\|.*/\\1/p' \"$SOURCE/docs/architecture.md\""),
        names.bytes);
    ck_assert_str_eq(shell("cd \"$SOURCE/compiler\"; ls -d */"), shell("sort layers"));
}

/* The one exception is the capture of LLVM's messages, which goes by file descriptor. */
TEST(only_the_driver_prints_or_exits)
{
    const char *users =
        shell("cd \"$BUILD/compiler\"; for library in libtfcc_*.a; do\n"
              "    if nm -uP $library | grep -qE "
              "'^_*(v?printf(_chk)?|puts|putchar|perror|stdout|stderr|[eE]xit|abort) '\n"
              "    then echo $library; fi\n"
              "done");
    ck_assert_str_eq(users, "libtfcc_driver.a\n");
}

TEST(the_runtime_includes_nothing_of_the_compiler)
{
    ck_assert_str_eq(shell("cat \"$SOURCE\"/runtime/*.[ch] | grep '#include \"' | sort -u"),
                     "#include \"tfcc_rt.h\"\n");
}
