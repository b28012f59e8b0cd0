/* The C header that goes with a model's object. */
#ifndef TFCC_BACKEND_HEADER_H
#define TFCC_BACKEND_HEADER_H

#include "backend/interface.h"
#include "support/file.h"

struct bytes header_text(struct arena *arena, const struct interface *interface,
                         const struct memory_layout *memory, const struct target *target);

#endif
