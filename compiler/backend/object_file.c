#include "backend/object_file.h"

#include "backend/llvm_machine.h"

#include <llvm-c/Object.h>
#include <string.h>

static bool holds_code(const char *section)
{
    return strncmp(section, ".text", strlen(".text")) == 0 || strcmp(section, "__text") == 0 ||
           strcmp(section, "CODE") == 0;
}

static void read_sections(LLVMBinaryRef binary, struct object_facts *facts)
{
    LLVMSectionIteratorRef at = LLVMObjectFileCopySectionIterator(binary);
    for (int index = 0; !LLVMObjectFileIsSectionIteratorAtEnd(binary, at); index++) {
        const char *name = LLVMGetSectionName(at);
        if (name && holds_code(name))
            facts->code_bytes += (int64_t)LLVMGetSectionSize(at);
        else if (name && strcmp(name, ".note.GNU-stack") == 0)
            facts->stack_note = index;
        LLVMMoveToNextSection(at);
    }
    LLVMDisposeSectionIterator(at);
}

static void read_symbols(LLVMBinaryRef binary, struct object_facts *facts)
{
    LLVMSectionIteratorRef home = LLVMObjectFileCopySectionIterator(binary);
    LLVMSymbolIteratorRef at = LLVMObjectFileCopySymbolIterator(binary);
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, at); LLVMMoveToNextSymbol(at)) {
        LLVMMoveToContainingSection(home, at);
        if (!LLVMObjectFileIsSectionIteratorAtEnd(binary, home))
            continue;
        const char *name = LLVMGetSymbolName(at);
        enum library_use use =
            name && strcmp(name, OBJECT_SOURCE_NAME) != 0 ? library_use_of(name) : USES_NOTHING;
        if (use > facts->library_use)
            facts->library_use = use;
    }
    LLVMDisposeSymbolIterator(at);
    LLVMDisposeSectionIterator(home);
}

struct object_facts object_file_facts(struct arena *arena, LLVMMemoryBufferRef object)
{
    char *message = NULL;
    LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &message);
    if (!binary)
        diag_raise(arena->diag, "internal error: LLVM cannot read its own object: %s",
                   llvm_take_message(arena, message));
    struct object_facts facts = {0};
    read_sections(binary, &facts);
    read_symbols(binary, &facts);
    LLVMDisposeBinary(binary);
    return facts;
}

void object_file_drop_section(unsigned char *elf32, int index)
{
    enum { TABLE_OFFSET_AT = 32, SECTION_HEADER_BYTES = 40 };
    size_t table = 0;
    for (int byte = 3; byte >= 0; byte--)
        table = table << 8 | elf32[TABLE_OFFSET_AT + byte];
    memset(elf32 + table + (size_t)index * SECTION_HEADER_BYTES, 0, SECTION_HEADER_BYTES);
}
