/* The C flags that `tfcc targets` prints for a core turn on just what tfcc uses on that core. */
#include "backend/llvm/machine.h"
#include "driver/shell.h"
#include "harness/harness.h"
#include "target/features.h"

#include <string.h>

/* GCC 12 knows neither the M52 nor the M85. */
static const char *const cores[] = {"cortex-m0",   "cortex-m0plus", "cortex-m1",  "cortex-m3",
                                    "cortex-m4",   "cortex-m7",     "cortex-m23", "cortex-m33",
                                    "cortex-m35p", "cortex-m55"};

TEST_EACH(the_listed_flags_agree_with_the_core, COUNT_OF(cores))
{
    struct target target = machine_named(test_arena, (struct machine_names){.cpu = cores[_i]});
    cpu_feature_list features = checked_features(test_arena, "arm");
    struct text source = {.arena = test_arena};
    for (int i = 0; i < features.count; i++) {
        const struct cpu_feature *feature = features.at[i];
        text_printf(&source, "#if (%s) == %d\n#error differs in %s\n#endif\n",
                    feature->flags_lack_it, target_has_feature(&target, feature->name),
                    feature->name);
    }
    shell_write("agree.c", text_string(&source));
    shell(text_format(
        test_arena, "arm-none-eabi-gcc -E agree.c $(\"$TFCC\" targets | sed -n 's/^--cpu %s //p')",
        cores[_i]));
}
