/* The tfcc program: the only code that prints or sets an exit status. */
#include "backend/machine.h"
#include "driver/compile.h"
#include "driver/profile.h"
#include "driver/runtime_flags.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

enum status { STATUS_DONE, STATUS_FAILED, STATUS_WRONG_USAGE };

struct invocation {
    struct arena *arena;
    int argc;
    char **argv;
    enum status on_error;
};

static void print_runtime_flags(struct arena *arena, const struct options *options,
                                const char *program)
{
    const char *cflags = options->print_cflags ? runtime_cflags(arena, program) : "";
    const char *libs = options->print_libs ? runtime_libs(arena, program, options->uses_blis) : "";
    printf("%s%s%s\n", cflags, *cflags && *libs ? " " : "", libs);
}

static void print_summary(const struct options *options, const char *summary)
{
    if (!options->quiet)
        (void)fputs(summary, stderr);
}

static void run(void *context)
{
    struct invocation *invocation = context;
    struct arena *arena = invocation->arena;
    invocation->on_error = STATUS_WRONG_USAGE;
    struct options options = options_parse(arena, invocation->argc, invocation->argv);
    struct target target = {0};
    if (options.compiles)
        target = machine_named(arena, options.machine);
    if (options.emits_c)
        target = target_portable(options.machine.triple || options.machine.cpu ? &target : NULL);

    if (options.compiles)
        options_check_target(arena, &options, &target);

    invocation->on_error = STATUS_FAILED;
    if (options.compiles && options.profiles)
        printf("%s", profile(arena, &options, &target));
    else if (options.compiles)
        print_summary(&options, compile(arena, &options, &target));
    else if (options.help)
        printf("%s", options_help);
    else if (options.lists_targets)
        printf("%s", names_listing(arena));
    else if (options.version)
        printf("tfcc %s (LLVM %s)\n", TFCC_VERSION, machine_llvm_version(arena));
    else
        print_runtime_flags(arena, &options, invocation->argv[0]);
    if (fflush(stdout) != 0)
        diag_raise(arena->diag, "cannot write to standard output: %s", strerror(errno));
}

/* An indented line continues the one before. A model's names must not control the terminal. */
static void print_errors(const char *messages)
{
    for (const char *c = messages; *c; c++) {
        if ((c == messages || c[-1] == '\n') && *c != ' ')
            (void)fputs("tfcc: error: ", stderr);
        (void)fputc(iscntrl((unsigned char)*c) && *c != '\n' ? '?' : *c, stderr);
    }
}

int main(int argc, char **argv)
{
    struct diag diag = {0};
    struct arena arena = {.diag = &diag};
    struct invocation invocation = {.arena = &arena, .argc = argc, .argv = argv};
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    enum status status = diag_try(&diag, run, &invocation) ? STATUS_DONE : invocation.on_error;
    if (status != STATUS_DONE)
        print_errors(diag.messages ? diag.messages : "out of memory\n");
    if (status == STATUS_WRONG_USAGE)
        (void)fputs("Run 'tfcc --help' for the options.\n", stderr);
    arena_free(&arena);
    diag_free(&diag);
    return (int)status;
}
