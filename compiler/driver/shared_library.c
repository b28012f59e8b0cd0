#include "driver/shared_library.h"

#include "backend/machine.h"
#include "driver/runtime_flags.h"
#include "support/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { SHELL_FOUND_NO_COMMAND = 127 };

struct link {
    struct arena *arena;
    const struct options *options;
    const char *compiler;
    const char *object_path, *library_path; /* drafts */
    struct bytes object, library;
};

void shared_library_check_target(struct arena *arena, const struct target *target)
{
    if (target->format != FORMAT_ELF || !target->has_operating_system)
        diag_raise(arena->diag,
                   "a .so is for Linux and other ELF systems, not for %s; write a .a or a .o",
                   target->triple);
}

/* The triple as cross compilers spell it: no vendor, and no version of Arm. */
static const char *toolchain_name(struct arena *arena, const struct target *target)
{
    const char *vendor = strchr(target->triple, '-'), *system = strchr(vendor + 1, '-');
    if (strcmp(target->family, "arm") == 0)
        return text_format(arena, "arm%s", system);
    return text_format(arena, "%.*s%s", (int)(vendor - target->triple), target->triple, system);
}

static const char *c_compiler(struct arena *arena, const struct target *target)
{
    const char *chosen = getenv("CC");
    if (chosen && *chosen)
        return chosen; /* words for the shell, as in Make */
    struct target host = machine_named(arena, (struct machine_names){0});
    const char *name = toolchain_name(arena, target);
    const char *host_name = toolchain_name(arena, &host);
    /* As x86_64-linux, a triple may leave the C library open. */
    size_t length = strlen(name);
    if (strncmp(name, host_name, length) == 0 && (!host_name[length] || host_name[length] == '-'))
        return "cc";
    return text_shell_word(arena, text_format(arena, "%s-gcc", name));
}

static const char *link_command(const struct link *link)
{
    struct arena *arena = link->arena;
    const struct options *options = link->options;
    struct text command = {.arena = arena};
    text_printf(&command, "%s -shared -fPIC -O2 -Xlinker -soname=%s -o %s %s", link->compiler,
                text_shell_word(arena, file_name(options->object_path)),
                text_shell_word(arena, link->library_path),
                text_shell_word(arena, link->object_path));
    if (options->threads)
        text_printf(&command, " %s %s -pthread", runtime_source(arena, options->program, "pool.c"),
                    runtime_source(arena, options->program, "parallel.c"));
    if (options->uses_blis)
        text_printf(&command, " %s -lblis", runtime_source(arena, options->program, "blis.c"));
    text_printf(&command, " -lm");
    return text_string(&command);
}

static void run_linker(void *context)
{
    struct link *link = context;
    struct arena *arena = link->arena;
    file_write_all(arena, &(struct output_file){link->object_path, link->object}, 1);
    int status = system(link_command(link)); // NOLINT(cert-env33-c): CC is the shell's to read
    if (status != 0)
        diag_raise(arena->diag,
                   "cannot link '%s': '%s' %s; set CC to a C compiler for the target, or write a "
                   ".a or a .o",
                   link->options->object_path, link->compiler,
                   WIFEXITED(status) && WEXITSTATUS(status) == SHELL_FOUND_NO_COMMAND
                       ? "was not found"
                       : "failed");
    link->library = file_read(arena, link->library_path);
}

struct bytes shared_library_of(struct arena *arena, struct bytes object,
                               const struct options *options, const struct target *target)
{
    const char *path = options->object_path, *compiler = c_compiler(arena, target);
    const char *pattern = text_format(arena, "%s%s.XXXXXX", *path == '/' ? "" : "./", path);
    const char *folder = mkdtemp(arena_copy(arena, pattern, strlen(pattern)));
    if (!folder)
        diag_raise(arena->diag, "cannot write '%s': %s", path, strerror(errno));
    struct link link = {.arena = arena,
                        .options = options,
                        .compiler = compiler,
                        .object_path = text_format(arena, "%s/model.o", folder),
                        .library_path = text_format(arena, "%s/model.so", folder),
                        .object = object};

    struct file_log *log = arena->diag->files_read;
    arena->diag->files_read = NULL; /* the draft is no input */
    bool is_linked = diag_try(arena->diag, run_linker, &link);
    arena->diag->files_read = log;
    (void)remove(link.object_path);
    (void)remove(link.library_path);
    (void)remove(folder);
    if (!is_linked)
        diag_abandon(arena->diag);
    return link.library;
}
