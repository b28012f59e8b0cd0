#include "frontend/checkpoint_path.h"

#include "checkpoint.pb-c.h"
#include "frontend/message.h"
#include "support/text.h"

#include <string.h>

static const char *after_last(const char *path, const char *separators)
{
    const char *name = path + strlen(path);
    while (name > path && !strchr(separators, name[-1]))
        name--;
    return name;
}

bool checkpoint_exists(struct arena *arena, const char *path)
{
    return file_exists(text_format(arena, "%s.index", path));
}

/* The newest of those that the list names. */
static const char *listed_prefix(struct arena *arena, const char *list)
{
    struct bytes content = file_read(arena, list);
    const char *subject = arena->diag->subject;
    arena->diag->subject = list;
    const Tf__CheckpointState *state =
        message_from_text(arena, &tf__checkpoint_state__descriptor, content);
    const char *written = state->model_checkpoint_path;
    if (!*written)
        diag_raise(arena->diag, "it has no model_checkpoint_path; give a checkpoint's prefix");
    arena->diag->subject = subject;

    int folder = (int)(after_last(list, "/") - list);
    const char *prefix =
        written[0] == '/' ? written : text_format(arena, "%.*s%s", folder, list, written);
    /* The list often holds a path of the machine that trained the model. */
    return checkpoint_exists(arena, prefix) || file_exists(prefix)
               ? prefix
               : text_format(arena, "%.*s%s", folder, list, after_last(written, "/\\"));
}

const char *checkpoint_prefix(struct arena *arena, const char *path)
{
    if (checkpoint_exists(arena, path))
        return path;
    if (file_is_folder(path)) {
        static const char *const within[] = {"variables", "variables/variables"};
        for (size_t i = 0; i < COUNT_OF(within); i++) {
            const char *prefix = text_format(arena, "%s/%s", path, within[i]);
            if (checkpoint_exists(arena, prefix))
                return prefix;
        }
        const char *list = text_format(arena, "%s/checkpoint", path);
        if (!file_exists(list))
            diag_raise(arena->diag,
                       "the folder '%s' has no file named 'checkpoint'; give the .index file of "
                       "one of its checkpoints",
                       path);
        return listed_prefix(arena, list);
    }
    if (strcmp(after_last(path, "/"), "checkpoint") == 0)
        return listed_prefix(arena, path);
    const char *ending = strrchr(path, '.');
    bool is_part = ending && (strcmp(ending, ".index") == 0 || strcmp(ending, ".meta") == 0 ||
                              strncmp(ending, ".data-", strlen(".data-")) == 0);
    return is_part ? arena_copy(arena, path, (size_t)(ending - path)) : path;
}
