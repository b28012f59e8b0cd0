/* What compiled code calls to split a kernel. Apart from pool.c, so that a program with a
 * parallel-for of its own links neither threads nor the heap. */
#include "tfcc_rt.h"

void tfcc_pool_run(tfcc_pool *pool, tfcc_task *task, void *context, size_t count)
{
    if (pool && count > 1) {
        pool->parallel_for(pool->user, task, context, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        task(context, i);
}
