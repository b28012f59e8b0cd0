#include "lower/kernels/kernel_cache.h"

#include "loop/print.h"
#include "lower/kernels/description.h"
#include "support/text.h"

#include <string.h>

enum { NAMED_SOURCES = 4 }; /* of the model's nodes, in the comment above a kernel */

struct loop_function *kernel_cache_intern(struct kernel_cache *cache, struct arena *home,
                                          struct loop_function *function,
                                          const struct hlo_graph *body)
{
    struct arena *arena = cache->code->arena, text_arena = {.diag = arena->diag};
    const char *text = loop_function_text(&text_arena, function);
    struct loop_function *known = map_get(&cache->by_text, text);
    if (!known) {
        function->name = text_format(arena, "%s_%d", function->name, cache->code->functions.count);
        function->comment = kernel_sources_text(arena, body, NAMED_SOURCES);
        loop_add_function(cache->code, function);
        map_put(arena, &cache->by_text, text, function);
        arena_adopt(arena, home);
    }
    arena_free(&text_arena);
    return known ? known : function;
}

void kernel_cache_name(struct kernel_cache *cache, const struct literal *literal,
                       const char *source)
{
    void **slot = weight_slot(cache->code->arena, &cache->sources, literal);
    if (!*slot && source)
        *slot = arena_copy(cache->code->arena, source, strlen(source) + 1);
}
