#include "harness/scratch.h"

#include "harness/harness.h"
#include "support/file.h"
#include "support/text.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = TEST_SCRATCH "/XXXXXX";

/* check skips this when a test fails. */
static void remove_folder(void)
{
    if (fork() == 0) {
        execlp("rm", "rm", "-rf", folder, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    wait(NULL);
}

/* Each test is a process of its own, so the first use makes the folder. */
const char *scratch_path(const char *name)
{
    static bool made;
    if (!made) {
        file_make_folder(test_arena, TEST_SCRATCH);
        if (!mkdtemp(folder))
            diag_raise(test_arena->diag, "cannot make a folder in " TEST_SCRATCH);
        made = atexit(remove_folder) == 0;
    }
    return text_format(test_arena, "%s/%s", folder, name);
}
