#include "target/chips.h"

#include <ctype.h>
#include <string.h>

/* The longest name that fits stands. A chip with several cores means its main one. */
static const struct chip chips[] = {
    {"nrf51 stm32f0", .cpu = "cortex-m0"},
    {"rp2040 samd21 stm32c0 stm32g0 stm32l0 stm32u0 stm32wb0 stm32wl3", .cpu = "cortex-m0plus"},
    {"stm32f1 stm32f2 stm32l1", .cpu = "cortex-m3"},
    {"apollo3 apollo4 nrf52832 nrf52833 nrf52840 ra4m1 samd51", .cpu = "cortex-m4"},
    {"stm32f3 stm32f4 stm32g4 stm32l4 stm32wb", .cpu = "cortex-m4"},
    {"nrf52805 nrf52810 nrf52811 nrf52820 stm32wl", .cpu = "cortex-m4", .fpu = "none"},
    {"stm32f7", .cpu = "cortex-m7"},
    {"imxrt105 imxrt106 stm32f76 stm32f77 stm32h7", .cpu = "cortex-m7", .fpu = "fpv5-d16"},
    {"nrf5340 nrf54l nrf91 stm32h5 stm32l5 stm32u3 stm32u5 stm32wba", .cpu = "cortex-m33"},
    {"rp2350 rp2354", .cpu = "cortex-m33", .float_abi = "softfp"}, /* as the Pico SDK is built */
    {"apollo510 stm32n6", .cpu = "cortex-m55"},
    {"esp32c2 esp32c3", .cpu = "generic-rv32", .features = "+m,+c"},
    {"esp32c5 esp32c6 esp32h2", .cpu = "generic-rv32", .features = "+m,+a,+c"},
    {"esp32p4", .cpu = "generic-rv32", .features = "+m,+a,+f,+c"},
    {"esp32 esp32s2 esp32s3 esp8266", .cpu = NULL},
};

static const char *next_name(const char *names)
{
    names += strcspn(names, " ");
    return names + (*names == ' ');
}

/* What follows the first of `names` in `given`, or NULL if that does not start with it. */
static const char *after_name(const char *given, const char *names)
{
    for (; *names && *names != ' '; names++, given++) {
        given += *given == '-' || *given == '_';
        if (tolower((unsigned char)*given) != *names)
            return NULL;
    }
    return given;
}

const struct chip *find_chip(const char *name)
{
    const struct chip *best = NULL;
    const char *best_end = name;
    for (const struct chip *chip = chips; name && chip < chips + COUNT_OF(chips); chip++)
        for (const char *names = chip->names; *names; names = next_name(names)) {
            const char *end = after_name(name, names);
            /* A later ESP32 than those above may have any core. */
            if (end && end > best_end && (chip->cpu || !*end)) {
                best = chip;
                best_end = end;
            }
        }
    return best;
}

string_list chip_names(struct arena *arena)
{
    string_list all = {0};
    for (const struct chip *chip = chips; chip < chips + COUNT_OF(chips); chip++)
        for (const char *names = chip->names; *names; names = next_name(names))
            VEC_PUSH(arena, &all, arena_copy(arena, names, strcspn(names, " ")));
    return all;
}

static void add_option(struct text *out, const char *option, const char *value)
{
    if (value)
        text_printf(out, " %s %s", option, value);
}

void list_chips(struct text *out)
{
    for (const struct chip *chip = chips; chip < chips + COUNT_OF(chips); chip++) {
        text_printf(out, "  %-64s", chip->names);
        add_option(out, chip->cpu ? "--cpu" : "--emit", chip->cpu ? chip->cpu : "c");
        add_option(out, "--fpu", chip->fpu);
        add_option(out, "--float-abi", chip->float_abi);
        add_option(out, "--features", chip->features);
        text_printf(out, "\n");
    }
}
