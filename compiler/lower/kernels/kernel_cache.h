/* Keeps one function for all the kernels that come out the same. */
#ifndef TFCC_LOWER_KERNELS_KERNEL_CACHE_H
#define TFCC_LOWER_KERNELS_KERNEL_CACHE_H

#include "lower/emit/request.h"

/* The cache's function with the same text. If there is none, `function` joins the cache and the
 * code, and the code's arena takes over the memory of `home`, in which the function lies. */
struct loop_function *kernel_cache_intern(struct kernel_cache *cache, struct arena *home,
                                          struct loop_function *function,
                                          const struct hlo_graph *body);

/* Records which node a constant is for, unless that is known already. `source` may be NULL. */
void kernel_cache_name(struct kernel_cache *cache, const struct literal *literal,
                       const char *source);

#endif
