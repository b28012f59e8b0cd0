/* A static library of one object, with the index that linkers need. */
#ifndef TFCC_BACKEND_ARCHIVE_H
#define TFCC_BACKEND_ARCHIVE_H

#include "support/file.h"
#include "target/target.h"

/* `name` is the prefix of the object's symbols. The archive holds no time and no owner. */
struct bytes archive_of(struct arena *arena, struct bytes object, const char *name,
                        enum object_format format);

#endif
