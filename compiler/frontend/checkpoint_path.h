/* Finds a checkpoint from any of the paths by which people name one. */
#ifndef TFCC_FRONTEND_CHECKPOINT_PATH_H
#define TFCC_FRONTEND_CHECKPOINT_PATH_H

#include "support/arena.h"

/* The prefix that a user means by `path`: a prefix, any of its files, a folder's list named
 * "checkpoint", or a folder with such a list or with a SavedModel. */
const char *checkpoint_prefix(struct arena *arena, const char *path);

bool checkpoint_exists(struct arena *arena, const char *prefix);

#endif
