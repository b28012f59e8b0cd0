/* Measures the worst error of each compiled float32 function, with FMA and without, and fails where
 * that exceeds what docs/numerics.md states.
 *
 *     function_errors STRIDE    takes every STRIDE-th bit pattern; 1 takes them all */
#include "accuracy/references.h"
#include "backend/llvm/machine.h"
#include "hlo/builder.h"
#include "lower/compiled.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WITH_FMA, WITHOUT_FMA, VARIANT_COUNT };
enum { EXIT_USAGE = 2 };

static const struct function {
    enum hlo_op op;
    double stated[VARIANT_COUNT]; /* in ulp */
    float least;                  /* below it, the result is NaN */
    float flushed;                /* a smaller result may be 0 */
} functions[] = {
    {HLO_EXP, {2.0, 2.3}, -INFINITY, 1.7e-38F},
    {HLO_EXPM1, {1.6, 1.7}, -INFINITY, 0},
    {HLO_LOGISTIC, {4.5, 2.5}, -INFINITY, 1.7e-38F},
    {HLO_TANH, {2.7, 2.8}, -INFINITY, 0},
    {HLO_ERF, {6.3, 7.6}, -INFINITY, 0},
    {HLO_LOG, {1.2, 1.3}, 0, 0},
    {HLO_LOG1P, {1.7, 1.7}, -1, 0},
    {HLO_SIN, {2.5, 2.5}, -INFINITY, 0},
    {HLO_COS, {2.5, 2.5}, -INFINITY, 0},
    {HLO_POW, {4.3, 5.1}, 0, 0},
    {HLO_ATAN2, {2.1, 2.3}, -INFINITY, 0},
};

struct block {
    float x[BLOCK], y[BLOCK], found[BLOCK];
    double wanted[BLOCK];
};

struct worst {
    double error;
    float x, y;
};

static float float_of(uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static double double_of(uint64_t bits)
{
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* A second argument is random: for pow, about as large as keeps the result in range, and for atan2
 * within 2^16 of the first. A negative base is the library's, so pow takes each base twice. */
static void fill_arguments(struct block *block, enum hlo_op op, uint32_t first, uint32_t stride)
{
    for (uint32_t i = 0; i < BLOCK; i++) {
        uint32_t bits = first + i * stride, noise = bits * 0x9e3779b1;
        noise = (noise ^ noise >> 15) * 0x85ebca6b;
        float reach = 0x1p-24F / (fabsf((float)(bits >> 23 & 0xff) - 126.5F) + 0.5F);
        block->x[i] = float_of(op == HLO_POW ? bits & INT32_MAX : bits);
        block->y[i] = op == HLO_POW ? (float)(int32_t)(noise | 1) * reach
                                    : float_of(bits ^ (noise & 0x87ffffff));
    }
}

static void fill_wanted(struct block *block, const struct function *function)
{
    compute_references(function->op, block->x, block->y, block->wanted);
    const float *second = hlo_ops[function->op].operand_count == 2 ? block->y : block->x;
    float least = function->least;
    for (int i = 0; i < BLOCK; i++)
        block->wanted[i] = (block->x[i] >= least) & !isnan(second[i]) ? block->wanted[i] : NAN;
}

/* Infinity counts as the number after the largest. */
static double in_range(double number)
{
    number = number > 0x1p128 ? 0x1p128 : number;
    return number < -0x1p128 ? -0x1p128 : number;
}

/* It has no branch, so as to be vectorized. */
static double error_of(double found, double wanted, double flushed)
{
    double size = fabs(in_range(wanted));
    uint64_t exponent = bits_of(size > 0x1p-126 ? size : 0x1p-126) >> 52;
    double inverse_ulp = double_of((2 * 1023 + 23 - exponent) << 52);
    double error = fabs(in_range(found) - in_range(wanted)) * inverse_ulp;
    double of_nan = found != found ? 0 : INFINITY, of_zero = size < flushed ? 0 : error;
    error = found == 0 ? of_zero : error;
    error = found != found ? INFINITY : error;
    return wanted != wanted ? of_nan : error;
}

static void note_worst(struct worst *worst, const struct block *block, double flushed)
{
    double errors[BLOCK];
    int64_t worse = 0;
    for (int i = 0; i < BLOCK; i++)
        errors[i] = error_of(block->found[i], block->wanted[i], flushed);
    for (int i = 0; i < BLOCK; i++)
        worse += errors[i] > worst->error;
    for (int i = 0; i < BLOCK && worse > 0; i++)
        if (errors[i] > worst->error)
            *worst = (struct worst){errors[i], block->x[i], block->y[i]};
}

static struct loaded compiled(enum hlo_op op, const struct target *target)
{
    struct hlo_module *module = hlo_module_new(test_arena);
    struct hlo_entry *entry = hlo_entry_new(module, "");
    struct hlo_node *x = hlo_parameter(entry->graph, DTYPE_F32, DIMS(BLOCK));
    struct hlo_node *y = hlo_parameter(entry->graph, DTYPE_F32, DIMS(BLOCK));
    hlo_add_result(entry->graph, hlo_ops[op].operand_count == 1
                                     ? hlo_unary(entry->graph, op, x)
                                     : hlo_binary(entry->graph, op, x, y));
    VEC_PUSH(test_arena, &entry->input_names, "x");
    VEC_PUSH(test_arena, &entry->input_names, "y");
    VEC_PUSH(test_arena, &entry->output_names, "result");
    return load_compiled(module, &(struct recipe){.options = {.target = target}});
}

/* Returns whether the stated errors hold. */
static bool measure(const struct function *function, const struct target *targets, uint32_t stride)
{
    typedef int run_function(void *arena, const float *x, const float *y, float *result);
    struct loaded models[VARIANT_COUNT];
    run_function *runs[VARIANT_COUNT];
    for (int i = 0; i < VARIANT_COUNT; i++) {
        models[i] = compiled(function->op, &targets[i]);
        runs[i] = (run_function *)jit_find(models[i].jit, models[i].interface.symbols.entries->run);
    }

    struct worst worst[VARIANT_COUNT] = {0};
    struct block block;
    for (uint64_t first = 0; first <= UINT32_MAX; first += (uint64_t)BLOCK * stride) {
        fill_arguments(&block, function->op, (uint32_t)first, stride);
        fill_wanted(&block, function);
        for (int i = 0; i < VARIANT_COUNT; i++) {
            if (runs[i](NULL, block.x, block.y, block.found) != 0)
                abort();
            note_worst(&worst[i], &block, function->flushed);
        }
    }

    bool holds = true;
    for (int i = 0; i < VARIANT_COUNT; i++) {
        bool is_within = worst[i].error <= function->stated[!targets[i].has_fma];
        printf("%-8s %-7s FMA: %.3f ulp at %.9g", hlo_ops[function->op].name,
               targets[i].has_fma ? "with" : "without", worst[i].error, worst[i].x);
        if (hlo_ops[function->op].operand_count == 2)
            printf(", %.9g", worst[i].y);
        puts(is_within ? "" : ", which is more than stated");
        holds &= is_within;
        jit_unload(models[i].jit);
    }
    return fflush(stdout) == 0 && holds;
}

int main(int argc, char **argv)
{
    long stride = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (stride < 1 || stride > UINT16_MAX) {
        (void)fputs("usage: function_errors STRIDE, from 1 to 65535\n", stderr);
        return EXIT_USAGE;
    }
    struct target targets[VARIANT_COUNT];
    targets[WITH_FMA] = targets[WITHOUT_FMA] = machine_named(test_arena, (struct machine_names){0});
    targets[WITHOUT_FMA].has_fma = false;
    bool holds = true;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        holds &= measure(&functions[i], targets, (uint32_t)stride);
    return holds ? EXIT_SUCCESS : EXIT_FAILURE;
}
