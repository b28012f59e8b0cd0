/* Reads back the object that LLVM wrote. */
#ifndef TFCC_BACKEND_OBJECT_FILE_H
#define TFCC_BACKEND_OBJECT_FILE_H

#include "backend/stack_bound.h"
#include "support/file.h"

#include <llvm-c/Types.h>

/* The module's name, which becomes a symbol of no section. */
#define OBJECT_SOURCE_NAME "model"

struct object_facts {
    int64_t code_bytes;
    enum library_use library_use;
    int stack_note; /* the index of the section .note.GNU-stack, or 0 */
};

struct object_facts object_file_facts(struct arena *arena, LLVMMemoryBufferRef object);

typedef VEC(const char *) symbol_names;

/* The defined symbols that start with `prefix`, after the underscore that some formats add. */
symbol_names object_file_symbols(struct arena *arena, struct bytes object, const char *prefix);

/* Makes a section of a little-endian ELF32 object inactive. Nothing may refer to it. */
void object_file_drop_section(unsigned char *elf32, int index);

#endif
