/* Apart from the rest, so that a program with its own main function can use the harness. */
#include "harness/harness.h"

int main(void)
{
    return test_run_all();
}
