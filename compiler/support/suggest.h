/* The known names nearest to a misspelt one. */
#ifndef TFCC_SUPPORT_SUGGEST_H
#define TFCC_SUPPORT_SUGGEST_H

#include "support/arena.h"

/* The end of a message, as "; did you mean 'a' or 'b'?", or "" if no name is near. */
const char *suggest_names(struct arena *arena, const char *wrong, const char *const *names,
                          int count);

#endif
