/* Every op's fixtures, compiled, against TensorFlow's answers. */
#include "harness/fixtures.h"
#include "lower/compiled.h"

static int run_on_host(struct hlo_module *module, const struct literal *const *inputs, int steps,
                       const struct literal **outputs)
{
    return run_compiled(module, test_machine(0), inputs, steps, outputs);
}

TEST_EACH(compiled_ops_give_tensorflows_answers, fixture_file_count())
{
    fixture_check_file(_i, run_on_host);
}
