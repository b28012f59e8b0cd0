/* A step of the build: tfcc_manual MAN_PAGE BASH_COMPLETION ZSH_COMPLETION writes those files. */
#include "driver/manual/manual.h"
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct request {
    struct arena arena;
    int path_count;
    char **paths;
};

static void write_files(void *context)
{
    struct request *request = context;
    struct arena *arena = &request->arena;
    const char *const texts[] = {manual_man_page(arena), manual_bash_completion(arena),
                                 manual_zsh_completion(arena)};
    if (request->path_count != COUNT_OF(texts))
        diag_raise(arena->diag, "usage: tfcc_manual MAN_PAGE BASH_COMPLETION ZSH_COMPLETION");
    struct output_file files[COUNT_OF(texts)];
    for (int i = 0; i < request->path_count; i++)
        files[i] = (struct output_file){request->paths[i], {texts[i], strlen(texts[i])}};
    file_write_all(arena, files, request->path_count);
}

int main(int argc, char **argv)
{
    struct diag diag = {0};
    struct request request = {{.diag = &diag}, argc - 1, argv + 1};
    bool is_written = diag_try(&diag, write_files, &request);
    if (diag.messages)
        (void)fputs(diag.messages, stderr);
    arena_free(&request.arena);
    diag_free(&diag);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
