#include "harness/guards.h"

#include "harness/harness.h"
#include "support/integer.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FORBIDDEN_BYTES = 1 << 18 };

struct guarded_buffer {
    unsigned char *pages;
    int64_t page_bytes, start, end;
};

static size_t mapped_bytes(const struct guarded_buffer *buffer)
{
    return (size_t)buffer->page_bytes + 2 * (size_t)FORBIDDEN_BYTES;
}

char *guarded(struct guards *guards, int64_t bytes, int64_t alignment)
{
    struct guarded_buffer buffer = {.page_bytes = round_up(bytes, sysconf(_SC_PAGESIZE))};
    buffer.start = guards->guards_starts ? 0 : buffer.page_bytes - round_up(bytes, alignment);
    buffer.end = buffer.start + bytes;
    unsigned char *mapping =
        mmap(NULL, mapped_bytes(&buffer), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED ||
        mprotect(mapping + FORBIDDEN_BYTES, (size_t)buffer.page_bytes, PROT_READ | PROT_WRITE) != 0)
        diag_raise(test_arena->diag, "cannot map a guarded buffer");
    buffer.pages = memset(mapping + FORBIDDEN_BYTES, guards->poison, (size_t)buffer.page_bytes);
    VEC_PUSH(test_arena, &guards->buffers, buffer);
    return (char *)buffer.pages + buffer.start;
}

static bool holds_only(const unsigned char *bytes, int64_t count, unsigned char poison)
{
    return count == 0 || (*bytes == poison && memcmp(bytes, bytes + 1, (size_t)count - 1) == 0);
}

void guards_release(struct guards *guards)
{
    bool is_intact = true;
    while (guards->buffers.count > 0) {
        const struct guarded_buffer *buffer = &guards->buffers.at[--guards->buffers.count];
        is_intact &= holds_only(buffer->pages, buffer->start, guards->poison) &&
                     holds_only(buffer->pages + buffer->end, buffer->page_bytes - buffer->end,
                                guards->poison);
        (void)munmap(buffer->pages - FORBIDDEN_BYTES, mapped_bytes(buffer));
    }
    if (!is_intact)
        diag_raise(test_arena->diag, "memory beside a buffer was written");
}
