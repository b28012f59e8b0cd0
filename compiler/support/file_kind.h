/* The files that people pass by mistake, known by their first bytes. */
#ifndef TFCC_SUPPORT_FILE_KIND_H
#define TFCC_SUPPORT_FILE_KIND_H

#include "support/file.h"

/* What the file is and what to do about it, to follow "this file is". NULL if that is unknown. */
const char *file_kind(struct bytes content);

bool bytes_have_at(struct bytes content, size_t offset, const char *bytes, size_t count);

#endif
