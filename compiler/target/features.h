/* The one table of the CPU features that decide what code tfcc makes.
 *
 * A new feature is a row of features.c. LLVM is then asked whether a CPU has it, and generated code
 * or its header checks for it. The tables of vector, dot and lookup units refer to rows by name. */
#ifndef TFCC_TARGET_FEATURES_H
#define TFCC_TARGET_FEATURES_H

#include "support/vec.h"

#include <stdbool.h>
#include <stdint.h>

/* The answer to each is up to four words: EAX to EDX, or a register's low and high half. */
enum cpu_query {
    QUERY_CPUID_1,
    QUERY_XCR0, /* this and the next two only with CPUID_1_OSXSAVE */
    QUERY_CPUID_7,
    QUERY_CPUID_7_1,
    QUERY_ISAR0,
    QUERY_ISAR1,
    QUERY_COUNT,
};

enum { WORD_EAX, WORD_EBX, WORD_ECX, WORD_EDX, QUERY_WORDS };
enum { CPUID_1_OSXSAVE = 1 << 27 };           /* in ECX */
enum { XCR0_AVX = 0x06, XCR0_AVX512 = 0xe0 }; /* the registers that the system saves, in EAX */

/* Sets of the kinds of product that have instructions of their own. */
enum { INTEGER_PRODUCTS = 1, BF16_PRODUCTS = 2, ALL_PRODUCTS = INTEGER_PRODUCTS | BF16_PRODUCTS };

struct cpu_feature {
    const char *family; /* a pattern, as the shell's */
    const char *name;   /* as LLVM spells it */

    /* A family's checks go by rising rank, from the most basic feature. With 0 it is not checked.
     */
    int rank;

    /* At run time: the bits of a query's answer that show it, and for a feature with registers of
     * its own, the bits of XCR0 by which the operating system says that it saves them. */
    enum cpu_query query;
    int word;
    uint32_t bits, saved_state;
    unsigned products; /* if not 0, a model that has none of these does without it */

    /* In a header: the condition that shows C flags without it, and its name in the message. */
    const char *flags_lack_it, *title;
};

typedef VEC(const struct cpu_feature *) cpu_feature_list;

/* All of a family's, in the table's order. */
cpu_feature_list features_of_family(struct arena *arena, const char *family);

/* Those of them that are checked, by rank. */
cpu_feature_list checked_features(struct arena *arena, const char *family);

/* `list` is as "+avx2,-fma"; where a name is there twice, the last stands. `name` may be NULL. */
bool has_feature(const char *list, const char *name);

#endif
