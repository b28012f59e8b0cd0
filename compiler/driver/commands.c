#include "driver/commands.h"

#include "driver/compile.h"
#include "driver/drop_in/drop_in.h"
#include "driver/drop_in/flags.h"
#include "driver/outputs.h"
#include "driver/profile.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

static enum status run_compile(struct invocation *invocation)
{
    const char *summary = compile(invocation->arena, &invocation->options, &invocation->target);
    if (invocation->options.prints_json)
        (void)fputs(summary, stdout);
    else if (!invocation->options.quiet)
        (void)fputs(summary, stderr);
    return STATUS_DONE;
}

static void check_profile(struct arena *arena, struct options *options)
{
    if (options->object_path || options->machine.triple ||
        names_implied_triple(options->machine.cpu))
        diag_raise(arena->diag, "tfcc profile runs the model here and writes no object, so it "
                                "takes neither -o nor --target, nor another machine's CPU");
    if (options->io_in_arena)
        diag_raise(arena->diag, "tfcc profile makes its own inputs, so it takes no --io-in-arena");
    if (options->threads || options->uses_blis || options->emits_c)
        diag_raise(arena->diag, "tfcc profile times tfcc's own machine code on one core, so it "
                                "takes none of --threads, --blis and --emit c");
    options->name = "model";
}

static enum status run_profile(struct invocation *invocation)
{
    printf("%s", profile(invocation->arena, &invocation->options, &invocation->target));
    return STATUS_DONE;
}

static enum status run_targets(struct invocation *invocation)
{
    printf("%s", names_listing(invocation->arena));
    return STATUS_DONE;
}

const struct command commands[] = {
    {"compile", "MODEL -o OUT.o [options]",
     "compile a TensorFlow model into an object file and a C header", run_compile,
     .reads_model = true, .check = outputs_name,
     .details = "The header is OUT.h. MODEL is a GraphDef, binary or text, or a SavedModel folder.",
     .examples =
         "tfcc model.pb -o model.o && cc main.c model.o -lm\n"
         "tfcc net.pb -o net.o --input image=1,224,224,3 --output logits --set is_training=false\n"
         "tfcc exported/ -o fit.o --signature train --signature predict --cpu x86-64-v3\n"},
    {"profile", "MODEL [options]", "run the model here, and print the time of each kernel",
     run_profile, .reads_model = true, .check = check_profile,
     .examples = "tfcc profile model.pb --batch 8\n"},
    {"tfcompile", "--graph=FILE --config=FILE --cpp_class=NAME [flags]",
     "stand in for TensorFlow's tfcompile, and write its C++ class", run_tfcompile,
     .details = "A BOOL may be left out, for true. A link to tfcc named tfcompile does the same.",
     .examples = "tfcc tfcompile --graph=net.pb --config=net.config.pbtxt --cpp_class=demo::Net\n",
     .respell = drop_in_respell, .link = "tfcompile"},
    {"aot_compile_cpu", "--dir FOLDER --output_prefix PREFIX --cpp_class NAME [flags]",
     "stand in for saved_model_cli aot_compile_cpu, and write its C++ class", run_aot_compile_cpu,
     .details = "A link to tfcc named saved_model_cli takes this command too.",
     .examples = "tfcc aot_compile_cpu --dir exported --tag_set serve --output_prefix out/net "
                 "--cpp_class demo::Net\n",
     .respell = drop_in_respell, .link = "saved_model_cli"},
    {"targets", "", "list machines, with the flags to give the C compiler for each",
     .run = run_targets},
};

const int command_count = (int)COUNT_OF(commands);
const struct command *const default_command = &commands[0];

const struct command *command_choose(struct invocation *invocation)
{
    const char *program = file_name(invocation->program);
    for (int i = 1; i < command_count; i++) {
        invocation->through_link = commands[i].link && strcmp(program, commands[i].link) == 0;
        if (invocation->through_link)
            return &commands[i];
    }
    for (int i = 1; i < command_count && invocation->argc > 1; i++) {
        if (strcmp(invocation->argv[1], commands[i].name) != 0)
            continue;
        invocation->argc--;
        invocation->argv++;
        return &commands[i];
    }
    return default_command;
}

const char *command_words(struct arena *arena, const struct command *command)
{
    return command == default_command ? "tfcc" : text_format(arena, "tfcc %s", command->name);
}
