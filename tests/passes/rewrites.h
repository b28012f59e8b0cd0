/* Tests of passes as text in, text out. */
#ifndef TFCC_TESTS_PASSES_REWRITES_H
#define TFCC_TESTS_PASSES_REWRITES_H

#include "harness/tensors.h"
#include "passes/passes.h"

/* `before` and `after` are statements, of which the last is the list of results. */
struct rewrite {
    const char *parameters, *before;
    const char *after; /* NULL if nothing may change */
};

typedef void pass_function(struct hlo_module *module, const struct pass_options *options);

/* A machine to run the whole pipeline for. */
extern const struct target test_target;

struct hlo_module *module_of(const char *parameters, const char *statements);

/* The passes, whose list ends with NULL, must turn `before` into `after` and keep its values.
 * Duplicates are merged on both sides, so a test need not name what it uses twice. */
void assert_rewrite(const struct rewrite *rewrite, pass_function *const *passes,
                    const struct pass_options *options);

/* A test for each row of a table. */
#define TEST_REWRITES(table, ...)                                                 \
    TEST_EACH(table##_rewrites, COUNT_OF(table))                                  \
    {                                                                             \
        assert_rewrite(&(table)[_i], (pass_function *const[]){__VA_ARGS__, NULL}, \
                       &(struct pass_options){0});                                \
    }

#endif
