#include "harness/tools.h"

#include "harness/harness.h"
#include "support/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const optional_tools[] = {
    /* For other machines. */
    "*-linux-gnu-gcc", "arm-none-eabi-*", "qemu-*",
    /* From LLVM. */
    "clang-19", "clang++-19", "llvm-*-19", "ld*.lld-19", "lld-link-19", "wasm-ld-19",
    /* Those that read what tfcc writes or installs. */
    "cargo", "chromium", "cppcheck", "mandoc", "meson", "ninja", "python3", "zsh"};

static bool is_optional(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(optional_tools); i++)
        if (fnmatch(optional_tools[i], word, 0) == 0)
            return true;
    return false;
}

static char *copy_of(const char *text)
{
    return arena_copy(test_arena, text, strlen(text) + 1);
}

static bool is_on_path(const char *tool)
{
    const char *path = getenv("PATH");
    char *rest = copy_of(path ? path : "");
    for (const char *folder; (folder = strsep(&rest, ":"));)
        if (access(text_format(test_arena, "%s/%s", folder, tool), X_OK) == 0)
            return true;
    return false;
}

const char *tool_missing_from(const char *commands)
{
    char *rest = copy_of(commands);
    for (const char *word; (word = strsep(&rest, " \t\n\"'=;&|()"));)
        if (is_optional(word) && !is_on_path(word))
            return word;
    return NULL;
}

void test_needs(const char *commands)
{
    const char *tool = tool_missing_from(commands);
    if (tool)
        test_skip(tool);
}
