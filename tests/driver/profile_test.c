/* `tfcc profile`. Its times are not checked, only what it says of the work. */
#include "driver/shell.h"
#include "harness/harness.h"

TEST(a_profile_names_each_kernel_with_its_shape_and_nodes)
{
    const char *table = shell("\"$TFCC\" profile \"$MODELS/linear.pbtxt\"");
    test_assert_contains(table, "GFLOP/s");
    test_assert_contains(table, "[1,3] * [3,2]");
    test_assert_contains(table, "product");
    test_assert_contains(table, "measured peak");
}

TEST(a_profile_writes_no_object)
{
    struct outcome refused = shell_try("\"$TFCC\" profile \"$MODELS/linear.pbtxt\" -o m.o");
    ck_assert_int_eq(refused.status, 2);
    test_assert_contains(refused.err, "-o");
}
