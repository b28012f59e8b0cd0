/* A model's origin, from its command line. No path is part of it, so the same files and options
 * give the same header anywhere. */
#ifndef TFCC_DRIVER_COMMAND_LINE_GIVEN_ORIGIN_H
#define TFCC_DRIVER_COMMAND_LINE_GIVEN_ORIGIN_H

#include "backend/interface/origin.h"
#include "support/text.h"

/* `values` has those that were given for each row of the option table. The options come in that
 * table's order, as words for a shell. */
struct origin origin_of(struct arena *arena, const char *model_path, const string_list *values);

#endif
