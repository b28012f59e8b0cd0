#include "random/settings.h"

#include "backend/llvm/machine.h"
#include "harness/pipeline.h"
#include "passes/passes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { L2_OVER_L1 = 32 };

static const struct {
    const char *cpu, *triple;
    const char *host_feature; /* with which the host runs it */
} machines[] = {
    {"native", NULL, NULL},
    {"x86-64", "x86_64-linux-gnu", "sse2"},
    {"x86-64-v2", "x86_64-linux-gnu", "sse4.2"},
    {"sandybridge", "x86_64-linux-gnu", "avx"},
    {"x86-64-v3", "x86_64-linux-gnu", "avx2"},
    {"x86-64-v4", "x86_64-linux-gnu", "avx512vl"},
    {"cascadelake", "x86_64-linux-gnu", "avx512vnni"},
    {"alderlake", "x86_64-linux-gnu", "avxvnni"},
    {"neoverse-n1", "aarch64-linux-gnu", NULL},
    {"neoverse-v2", "aarch64-linux-gnu", NULL},
    {"cortex-a53", "aarch64-linux-gnu", NULL},
    {"znver4", "x86_64-linux-gnu", "avx512bf16"},
    {"cortex-m55", NULL, NULL},
    {"cortex-m4", NULL, NULL},
};

/* LLVM's back ends for these must take the code too. */
static const struct {
    const char *name;
    struct machine_names names;
} cross_machines[] = {
    {"aarch64", {.triple = "aarch64-linux-gnu", .cpu = "neoverse-n1"}},
    {"v2", {.triple = "aarch64-linux-gnu", .cpu = "neoverse-v2"}},
    {"a53", {.triple = "aarch64-linux-gnu", .cpu = "cortex-a53"}},
    {"zen4", {.triple = "x86_64-linux-gnu", .cpu = "znver4"}},
    {"neon", {.triple = "armv7-linux-gnueabihf", .fpu = "neon-vfpv4"}},
    {"m0", {.cpu = "cortex-m0"}},
    {"m4", {.cpu = "cortex-m4"}},
    {"m55", {.cpu = "cortex-m55"}},
    {"rv32", {.triple = "riscv32-unknown-none-elf"}},
    {"rv64", {.triple = "riscv64-linux-gnu"}},
    {"wasm", {.triple = "wasm32-unknown-unknown"}},
    {"i686", {.triple = "i686-linux-gnu"}},
    {"icelake", {.triple = "x86_64-linux-gnu", .cpu = "icelake-server"}},
};

/* Lowering relies on these. */
static const char needed_passes[] = "expand_fft split_complex remove_empty_tensors widen_halves "
                                    "split_transposed_convolutions expose_padding fuse";

static struct target targets[COUNT_OF(machines)], cross_targets[COUNT_OF(cross_machines)];
static string_list optional_passes;
static struct arena lasting;

static void note_pass(void *context, const char *pass, const struct hlo_module *module)
{
    (void)module;
    struct text *seen = context;
    if (word_position(text_string(seen), pass) < 0)
        VEC_PUSH(&lasting, &optional_passes, pass);
    text_printf(seen, " %s", pass);
}

void settings_prepare(void)
{
    lasting.diag = test_arena->diag;
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        targets[i] = machine_named(
            &lasting, (struct machine_names){.triple = machines[i].triple, .cpu = machines[i].cpu});
        if (i > 0 && !target_has_feature(&targets[0], machines[i].host_feature))
            targets[i] = imitation(&lasting, &targets[0], targets[i]);
    }
    for (size_t i = 0; i < COUNT_OF(cross_machines); i++)
        cross_targets[i] = machine_named(&lasting, cross_machines[i].names);
    struct text seen = {.arena = &lasting};
    text_printf(&seen, "%s", needed_passes);
    run_passes(hlo_module_new(&lasting),
               &(struct pass_options){.target = targets, .observe = note_pass, .context = &seen});
}

string_list settings_optional_passes(void)
{
    return optional_passes;
}

static bool by_chance(struct random *random, int one_in)
{
    return random_int(random, 1, one_in) == 1;
}

const char *settings_draw(struct random *random)
{
    struct text words = {.arena = test_arena};
    size_t machine = by_chance(random, 5) ? 0 : random_int(random, 0, COUNT_OF(machines) - 1);
    text_printf(&words, "inputs=%" PRId64 " cpu=%s", random_int(random, 0, 9999),
                machines[machine].cpu);
    if (by_chance(random, 20))
        text_printf(&words, " c=%d", by_chance(random, 4) ? 2 : 0);
    if (by_chance(random, 2))
        text_printf(&words, " cross=%s",
                    cross_machines[random_int(random, 0, COUNT_OF(cross_machines) - 1)].name);
    if (by_chance(random, 4))
        text_printf(&words, " threads=%" PRId64, random_int(random, 2, 5));
    if (by_chance(random, 4))
        text_printf(&words, " budget=%d",
                    by_chance(random, 2) ? 1 : 1 << random_int(random, 9, 16));
    if (by_chance(random, 5))
        text_printf(&words, " small_code");
    if (by_chance(random, 4))
        text_printf(&words, " io_in_arena");
    if (!by_chance(random, 3))
        text_printf(&words, " cache=%d", 1 << random_int(random, 11, 15));
    static const int rarities[] = {0, 0, 0, 8, 8, 2};
    int rarity = rarities[random_int(random, 0, COUNT_OF(rarities) - 1)];
    for (int i = 0; i < optional_passes.count && rarity; i++)
        if (by_chance(random, rarity))
            text_printf(&words, " %s", optional_passes.at[i]);
    if (!strstr(text_string(&words), "threads=") && by_chance(random, 4))
        text_printf(&words, " slice=%d", 1 << random_int(random, 5, 13));
    if (by_chance(random, 6))
        text_printf(&words, " separate_scratch");
    return text_string(&words);
}

/* What follows `name=`, or NULL. */
static const char *value_of(const char *settings, const char *name)
{
    const char *key = text_format(test_arena, " %s=", name);
    const char *at = strstr(text_format(test_arena, " %s", settings), key);
    return at ? arena_copy(test_arena, at + strlen(key), strcspn(at + strlen(key), " ")) : NULL;
}

int64_t settings_number(const char *settings, const char *name)
{
    const char *value = value_of(settings, name);
    return value ? strtoll(value, NULL, 10) : 0;
}

static struct target target_named(const char *cpu)
{
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        if (!cpu || strcmp(cpu, machines[i].cpu) == 0)
            return targets[i];
    diag_raise(test_arena->diag, "the settings name an unknown CPU, '%s'", cpu);
}

const struct target *settings_cross_target(const char *settings)
{
    const char *name = value_of(settings, "cross");
    if (!name)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(cross_machines); i++)
        if (strcmp(name, cross_machines[i].name) == 0)
            return &cross_targets[i];
    diag_raise(test_arena->diag, "the settings name an unknown machine, '%s'", name);
}

struct recipe settings_recipe(const char *settings)
{
    struct target *target = ARENA_NEW(test_arena, struct target);
    *target = target_named(value_of(settings, "cpu"));
    if (settings_number(settings, "cache") > 0) {
        target->l2_bytes = settings_number(settings, "cache");
        target->l1_bytes = target->l2_bytes / L2_OVER_L1;
    }
    struct recipe recipe = {
        .options = {.target = target,
                    .small_code = word_position(settings, "small_code") >= 0,
                    .io_in_arena = word_position(settings, "io_in_arena") >= 0,
                    .separates_scratch = word_position(settings, "separate_scratch") >= 0,
                    .slice_work = settings_number(settings, "slice"),
                    .threads = (int)settings_number(settings, "threads"),
                    .memory_budget = settings_number(settings, "budget")},
        .skipped_passes = settings,
    };
    if (value_of(settings, "c")) {
        *target = target_portable(target);
        recipe.c_compiler = settings_number(settings, "c")
                                ? TEST_CC " -O2 -Wall -Wextra -pedantic -Werror"
                                : TEST_CC " -O0 -fsanitize=undefined,float-cast-overflow "
                                          "-fsanitize-undefined-trap-on-error";
    }
    return recipe;
}
