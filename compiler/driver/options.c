#include "driver/options.h"

#include "backend/identifier.h"
#include "support/suggest.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <tfcc_rt.h>

const char options_help[] =
    "usage: tfcc MODEL -o OUT.o [options]\n"
    "       tfcc profile MODEL [options]\n"
    "       tfcc targets\n"
    "\n"
    "Compiles a TensorFlow model into an object file, OUT.o, and a C header, OUT.h.\n"
    "MODEL is a GraphDef, binary or text, or a SavedModel folder.\n"
    "'profile' runs the model here instead, and prints the time of each kernel.\n"
    "'targets' lists machines, with the flags to give the C compiler for each.\n"
    "\n"
    "What to compile:\n"
    "  --input NAME[=D0,D1,...]  an input, and its shape if the model leaves it open; repeatable.\n"
    "                            Default: the placeholders that the outputs need\n"
    "  --output NAME             an output; repeatable. Default: the nodes that nothing uses.\n"
    "                            Either NAME may be any inner tensor, and may end in :INDEX\n"
    "  --config FILE             inputs, outputs and variables, as a tfcompile tf2xla.Config\n"
    "  --set NAME=VALUE          pin a scalar input and fold it away; repeatable\n"
    "  --batch N                 the size of each unknown leading dimension. Default: 1\n"
    "  --signature KEY           a SavedModel's signature; repeatable. Default: serving_default\n"
    "  --tags LIST               which graph of a SavedModel that has several. Default: serve\n"
    "  --checkpoint PREFIX       the values of the variables of a GraphDef that is not frozen\n"
    "\n"
    "What to write:\n"
    "  -o OUT.o                  the object; the header goes beside it\n"
    "  --name SYMBOL             the prefix of every symbol and macro. Default: the stem of OUT\n"
    "  -O2, -Os                  the fastest code (the default), or the smallest\n"
    "  --threads N               add NAME_invoke_parallel, with kernels split for up to N threads\n"
    "  --io-in-arena             keep the inputs and outputs in the arena, and reuse their memory\n"
    "  --weights-section NAME    put the weights in that section, as for external flash\n"
    "  --quiet                   print no summary of tensors, memory and assumptions\n"
    "  --blis                    hand large matrix products to BLIS; link by --print-libs --blis\n"
    "  --emit c                  write portable C99, as -o OUT.c. Default: --emit object\n"
    "  --ram-limit SIZE          the fastest code whose arena fits, as in 65536, 64K or 1.5MiB\n"
    "  --dump DIR                also write the graph after each pass, the loop IR and the LLVM "
    "IR\n"
    "\n"
    "For which machine, in LLVM's names. Default: this one, with all that its CPU has:\n"
    "  --target TRIPLE           the architecture and system; alone, their baseline CPU\n"
    "  --cpu CPU                 such as x86-64-v3, znver4, cortex-m4 or native.\n"
    "                            A microcontroller's core needs no --target\n"
    "  --features LIST           changes to the CPU's features, such as +fma,-avx512f\n"
    "  --float-abi ABI           soft, softfp or hard, as GCC's. Default: the triple's\n"
    "  --fpu NAME                as GCC's, such as fpv5-d16, neon or none. Default: the core's\n"
    "\n"
    "Information:\n"
    "  --print-cflags            the C flags that find the runtime's header, tfcc_rt.h\n"
    "  --print-libs              the linker flags for the runtime's library\n"
    "  --version                 the versions of tfcc and of its LLVM\n"
    "  -h, --help                this text\n"
    "\n"
    "Examples:\n"
    "  tfcc model.pb -o model.o && cc main.c model.o -lm\n"
    "  tfcc net.pb -o net.o --input image=1,224,224,3 --output logits --set is_training=false\n"
    "  tfcc exported/ -o fit.o --signature train --signature predict --cpu x86-64-v3\n"
    "\n"
    "Exit status: 0 done, 1 the model cannot be compiled, 2 wrong usage.\n";

enum { OPTION_MODEL = 1 }; /* getopt_long's code for a word that is no option */

enum option_code {
    OPTION_INPUT = 256,
    OPTION_OUTPUT,
    OPTION_CONFIG,
    OPTION_SET,
    OPTION_BATCH,
    OPTION_SIGNATURE,
    OPTION_TAGS,
    OPTION_CHECKPOINT,
    OPTION_NAME,
    OPTION_THREADS,
    OPTION_IO_IN_ARENA,
    OPTION_WEIGHTS_SECTION,
    OPTION_QUIET,
    OPTION_BLIS,
    OPTION_EMIT,
    OPTION_RAM_LIMIT,
    OPTION_DUMP,
    OPTION_TARGET,
    OPTION_CPU,
    OPTION_FEATURES,
    OPTION_FLOAT_ABI,
    OPTION_FPU,
    OPTION_PRINT_CFLAGS,
    OPTION_PRINT_LIBS,
    OPTION_VERSION,
};

static const struct option long_options[] = {
    {"input", required_argument, NULL, OPTION_INPUT},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"config", required_argument, NULL, OPTION_CONFIG},
    {"set", required_argument, NULL, OPTION_SET},
    {"batch", required_argument, NULL, OPTION_BATCH},
    {"signature", required_argument, NULL, OPTION_SIGNATURE},
    {"tags", required_argument, NULL, OPTION_TAGS},
    {"checkpoint", required_argument, NULL, OPTION_CHECKPOINT},
    {"name", required_argument, NULL, OPTION_NAME},
    {"threads", required_argument, NULL, OPTION_THREADS},
    {"io-in-arena", no_argument, NULL, OPTION_IO_IN_ARENA},
    {"weights-section", required_argument, NULL, OPTION_WEIGHTS_SECTION},
    {"quiet", no_argument, NULL, OPTION_QUIET},
    {"blis", no_argument, NULL, OPTION_BLIS},
    {"emit", required_argument, NULL, OPTION_EMIT},
    {"ram-limit", required_argument, NULL, OPTION_RAM_LIMIT},
    {"dump", required_argument, NULL, OPTION_DUMP},
    {"target", required_argument, NULL, OPTION_TARGET},
    {"cpu", required_argument, NULL, OPTION_CPU},
    {"features", required_argument, NULL, OPTION_FEATURES},
    {"float-abi", required_argument, NULL, OPTION_FLOAT_ABI},
    {"fpu", required_argument, NULL, OPTION_FPU},
    {"print-cflags", no_argument, NULL, OPTION_PRINT_CFLAGS},
    {"print-libs", no_argument, NULL, OPTION_PRINT_LIBS},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"help", no_argument, NULL, 'h'},
    {0},
};

enum { LONG_OPTION_COUNT = COUNT_OF(long_options) - 1 };

struct parser {
    struct arena *arena;
    struct diag *diag;
    struct options options;
    /* Checked at the end, since the last stands. */
    const char *batch, *threads, *ram_limit, *form, *level;
};

/* Refuses the abbreviations that getopt_long takes, which any new option could make ambiguous. */
static void check_spelling(struct parser *parser, const char *word, int code)
{
    bool is_long = strncmp(word, "--", 2) == 0;
    if (code == OPTION_MODEL || (!is_long && code != '?'))
        return;
    const char *name = arena_copy(parser->arena, word, strcspn(word, "="));
    const char *known[LONG_OPTION_COUNT];
    for (int i = 0; i < LONG_OPTION_COUNT; i++) {
        known[i] = text_format(parser->arena, "--%s", long_options[i].name);
        if (strcmp(name, known[i]) != 0)
            continue;
        if (code == '?')
            diag_raise(parser->diag, "%s takes no value", name);
        return;
    }
    diag_raise(parser->diag, "unknown option '%s'%s", name,
               suggest_names(parser->arena, name, known, LONG_OPTION_COUNT));
}

static void take_option(struct parser *parser, int code, const char *value)
{
    struct options *options = &parser->options;
    struct import_options *import = &options->import;
    switch (code) {
    case OPTION_MODEL:
        if (import->model_path)
            diag_raise(parser->diag, "expected one model, but found '%s' and '%s'",
                       import->model_path, value);
        import->model_path = value;
        break;
    case OPTION_INPUT:
        VEC_PUSH(parser->arena, &import->inputs, value);
        break;
    case OPTION_OUTPUT:
        VEC_PUSH(parser->arena, &import->outputs, value);
        break;
    case OPTION_SET:
        VEC_PUSH(parser->arena, &import->pins, value);
        break;
    case OPTION_SIGNATURE:
        VEC_PUSH(parser->arena, &import->signatures, value);
        break;
    case OPTION_CONFIG:
        import->config_path = value;
        break;
    case OPTION_TAGS:
        import->tags = value;
        break;
    case OPTION_CHECKPOINT:
        import->checkpoint_path = value;
        break;
    case OPTION_BATCH:
        parser->batch = value;
        break;
    case 'o':
        options->object_path = value;
        break;
    case 'O':
        parser->level = value;
        break;
    case OPTION_NAME:
        options->name = value;
        break;
    case OPTION_THREADS:
        parser->threads = value;
        break;
    case OPTION_IO_IN_ARENA:
        options->io_in_arena = true;
        break;
    case OPTION_WEIGHTS_SECTION:
        options->weights_section = value;
        break;
    case OPTION_QUIET:
        options->quiet = true;
        break;
    case OPTION_BLIS:
        options->uses_blis = true;
        break;
    case OPTION_EMIT:
        parser->form = value;
        break;
    case OPTION_RAM_LIMIT:
        parser->ram_limit = value;
        break;
    case OPTION_DUMP:
        options->dump_folder = value;
        break;
    case OPTION_TARGET:
        options->machine.triple = value;
        break;
    case OPTION_CPU:
        options->machine.cpu = value;
        break;
    case OPTION_FEATURES:
        options->machine.features = value;
        break;
    case OPTION_FLOAT_ABI:
        options->machine.float_abi = value;
        break;
    case OPTION_FPU:
        options->machine.fpu = value;
        break;
    case OPTION_PRINT_CFLAGS:
        options->print_cflags = true;
        break;
    case OPTION_PRINT_LIBS:
        options->print_libs = true;
        break;
    case OPTION_VERSION:
        options->version = true;
        break;
    default:
        options->help = true;
    }
}

static void read_words(struct parser *parser, int argc, char **argv)
{
    for (;;) {
        const char *word = argv[optind];
        /* '-' keeps the words in order, and ':' leaves the messages to us. */
        int code = getopt_long(argc, argv, "-:o:O:h", long_options, NULL);
        if (code == -1)
            break;
        check_spelling(parser, word, code);
        if (code == ':' || (optarg && !*optarg && code != OPTION_MODEL && code != OPTION_FEATURES))
            diag_raise(parser->diag, "%s needs a value", word);
        take_option(parser, code, optarg ? optarg : "");
    }
    for (; optind < argc; optind++) /* after "--" */
        take_option(parser, OPTION_MODEL, argv[optind]);
}

static int64_t parse_count(struct parser *parser, const char *option, const char *text,
                           int64_t most)
{
    char *end = NULL;
    errno = 0;
    int64_t count = strtoll(text, &end, 10);
    if (*end || errno || count < 1 || count > most)
        diag_raise(parser->diag, "%s takes a whole number from 1 %s, but found '%s'", option,
                   most < INT64_MAX ? text_format(parser->arena, "to %d", (int)most) : "up", text);
    return count;
}

/* K, KB and KiB are all 1024 bytes, as in a linker script or a data sheet. */
static int64_t parse_size(struct parser *parser, const char *option, const char *text)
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
        diag_raise(parser->diag, "%s takes a size, such as 65536, 64K or 1.5MiB, but found '%s'",
                   option, text);
    return (int64_t)bytes;
}

static void refuse_to_overwrite(struct parser *parser, const char *output, const char *input)
{
    struct stat a, b;
    if (input && stat(output, &a) == 0 && stat(input, &b) == 0 && a.st_dev == b.st_dev &&
        a.st_ino == b.st_ino)
        diag_raise(parser->diag, "writing '%s' would destroy the input '%s'; choose another -o",
                   output, input);
}

static const char *default_name(struct arena *arena, const char *stem)
{
    if (identifier_is_valid(stem))
        return stem;
    const char *words = identifier_words(arena, stem, "model");
    return identifier_is_valid(words) ? words : text_format(arena, "model_%s", words);
}

/* The header's path, and the default name, come from the object's path. */
static void name_outputs(struct parser *parser)
{
    static const char *const other_kinds[] = {".h", ".c", ".a", ".so", ".dylib", ".dll", ".lib"};
    struct options *options = &parser->options;
    const char *path = options->object_path, *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path, *dot = strrchr(file, '.');
    const char *suffix = dot ? dot : file + strlen(file);
    bool is_object = *file != '\0';
    for (size_t i = 0; i < COUNT_OF(other_kinds); i++)
        is_object = is_object && strcasecmp(suffix, other_kinds[i]) != 0;
    if (!is_object && !options->emits_c)
        diag_raise(parser->diag, "-o names an object file, such as model.o, but found '%s'%s", path,
                   strcmp(suffix, ".c") == 0 ? "; for C source, add --emit c" : "");
    if (options->emits_c && (strcmp(suffix, ".c") != 0 || strpbrk(file, "\"\\?\r\n")))
        diag_raise(parser->diag,
                   "with --emit c, -o names a C file that #include can spell, such as model.c, but "
                   "found '%s'",
                   path);

    options->header_path = text_format(parser->arena, "%.*s.h", (int)(suffix - path), path);
    if (!options->name)
        options->name =
            default_name(parser->arena, arena_copy(parser->arena, file, (size_t)(suffix - file)));
    if (!identifier_is_valid(options->name))
        diag_raise(parser->diag, "--name takes a C identifier, such as '%s', but found '%s'",
                   default_name(parser->arena, options->name), options->name);
    if (strcasecmp(options->name, "tfcc") == 0)
        diag_raise(parser->diag, "the prefix '%s' is the runtime's; choose another with --name",
                   options->name);

    const char *const outputs[] = {path, options->header_path};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        refuse_to_overwrite(parser, outputs[i], options->import.model_path);
        refuse_to_overwrite(parser, outputs[i], options->import.config_path);
    }
}

struct options options_parse(struct arena *arena, int argc, char **argv)
{
    struct parser parser = {.arena = arena, .diag = arena->diag, .form = "object", .level = "2"};
    struct options *options = &parser.options;
    options->profiles = argc > 1 && strcmp(argv[1], "profile") == 0;
    options->lists_targets = argc == 2 && strcmp(argv[1], "targets") == 0;
    read_words(&parser, argc - options->profiles, argv + options->profiles);
    options->compiles = !(options->help || options->version || options->print_cflags ||
                          options->print_libs || options->lists_targets);
    if (!options->compiles)
        return *options;

    if (!options->import.model_path)
        diag_raise(arena->diag, "no model was given, as in: tfcc model.pb -o model.o");
    if (options->profiles && (options->object_path || options->machine.triple ||
                              names_implied_triple(options->machine.cpu)))
        diag_raise(arena->diag, "tfcc profile runs the model here and writes no object, so it "
                                "takes neither -o nor --target, nor another machine's CPU");
    if (!options->profiles && !options->object_path)
        diag_raise(arena->diag, "no object file was named; add one, as in: -o model.o");
    if (parser.batch)
        options->import.batch = parse_count(&parser, "--batch", parser.batch, INT64_MAX);
    if (parser.ram_limit)
        options->ram_limit = parse_size(&parser, "--ram-limit", parser.ram_limit);
    if (parser.threads)
        options->threads = (int)parse_count(&parser, "--threads", parser.threads, TFCC_MAX_THREADS);
    if (options->profiles && options->io_in_arena)
        diag_raise(arena->diag, "tfcc profile makes its own inputs, so it takes no --io-in-arena");
    options->emits_c = strcmp(parser.form, "c") == 0;
    if (!options->emits_c && strcmp(parser.form, "object") != 0)
        diag_raise(arena->diag, "--emit takes 'object' or 'c', but found '%s'", parser.form);
    if (options->profiles && (options->threads || options->uses_blis || options->emits_c))
        diag_raise(arena->diag, "tfcc profile times tfcc's own machine code on one core, so it "
                                "takes none of --threads, --blis and --emit c");
    options->small_code = strcmp(parser.level, "s") == 0;
    if (!options->small_code && strcmp(parser.level, "2") != 0)
        diag_raise(arena->diag, "unknown option '-O%s'; there are -O2 and -Os", parser.level);
    check_import_options(arena, &options->import);
    if (options->profiles)
        options->name = "model";
    else
        name_outputs(&parser);
    return *options;
}

void options_check_target(struct arena *arena, const struct options *options,
                          const struct target *target)
{
    /* Sections that are code, hold no bytes, or mean something to the linker or the start-up code.
     */
    static const char *const reserved[] = {".text",   ".text.*", ".bss*",   ".sbss*", ".tbss*",
                                           ".tdata*", ".note*",  ".init*",  ".fini*", ".debug*",
                                           ".ARM.*",  ".symtab", ".strtab", ".rel.*", ".rela.*"};
    const char *name = options->weights_section;
    if (!name)
        return;
    bool is_mach_o = target->format == FORMAT_MACH_O;
    if (fnmatch("*[!A-Za-z0-9_.,$-]*", name, 0) == 0 || (strchr(name, ',') != NULL) != is_mach_o)
        diag_raise(arena->diag, "--weights-section takes a name such as %s, but found '%s'",
                   is_mach_o ? "__TEXT,__weights" : ".external_flash", name);
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (fnmatch(reserved[i], name, 0) == 0)
            diag_raise(arena->diag,
                       "the section %s has another use; give --weights-section a name of its own",
                       name);
}
