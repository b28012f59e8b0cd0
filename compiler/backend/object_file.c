#include "backend/object_file.h"

#include "backend/llvm_machine.h"

#include <llvm-c/Core.h>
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
    /* There is no iterator where there are no symbols. */
    for (; at && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, at); LLVMMoveToNextSymbol(at)) {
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

static LLVMBinaryRef open_object(struct arena *arena, LLVMMemoryBufferRef object)
{
    char *message = NULL;
    LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &message);
    if (!binary)
        diag_raise(arena->diag, "internal error: LLVM cannot read its own object: %s",
                   llvm_take_message(arena, message));
    return binary;
}

struct object_facts object_file_facts(struct arena *arena, LLVMMemoryBufferRef object)
{
    LLVMBinaryRef binary = open_object(arena, object);
    struct object_facts facts = {0};
    read_sections(binary, &facts);
    read_symbols(binary, &facts);
    LLVMDisposeBinary(binary);
    return facts;
}

static bool has_prefix(const char *symbol, const char *prefix)
{
    return strncmp(symbol, prefix, strlen(prefix)) == 0 ||
           (*symbol == '_' && strncmp(symbol + 1, prefix, strlen(prefix)) == 0);
}

symbol_names object_file_symbols(struct arena *arena, struct bytes object, const char *prefix)
{
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(object.data, object.size, "", false);
    LLVMBinaryRef binary = open_object(arena, buffer);
    LLVMSectionIteratorRef home = LLVMObjectFileCopySectionIterator(binary);
    LLVMSymbolIteratorRef at = LLVMObjectFileCopySymbolIterator(binary);
    symbol_names names = {0};
    for (; !LLVMObjectFileIsSymbolIteratorAtEnd(binary, at); LLVMMoveToNextSymbol(at)) {
        LLVMMoveToContainingSection(home, at);
        const char *name = LLVMGetSymbolName(at);
        if (name && !LLVMObjectFileIsSectionIteratorAtEnd(binary, home) && has_prefix(name, prefix))
            VEC_PUSH(arena, &names, arena_copy(arena, name, strlen(name)));
    }
    LLVMDisposeSymbolIterator(at);
    LLVMDisposeSectionIterator(home);
    LLVMDisposeBinary(binary);
    LLVMDisposeMemoryBuffer(buffer);
    return names;
}

void object_file_drop_section(unsigned char *elf32, int index)
{
    enum { TABLE_OFFSET_AT = 32, SECTION_HEADER_BYTES = 40 };
    size_t table = 0;
    for (int byte = 3; byte >= 0; byte--)
        table = table << 8 | elf32[TABLE_OFFSET_AT + byte];
    memset(elf32 + table + (size_t)index * SECTION_HEADER_BYTES, 0, SECTION_HEADER_BYTES);
}
