/* A plain description of the machine that code is made for. */
#ifndef TFCC_TARGET_TARGET_H
#define TFCC_TARGET_TARGET_H

#include "support/arena.h"

#include <stdint.h>

struct target {
    const char *triple, *cpu, *features; /* as LLVM spells them */
    int pointer_bytes;

    int vector_bytes; /* 0 where there is no vector unit for float32 */
    int vector_registers;
    bool has_fma;
    bool has_vector_rounding; /* floor and its kin are instructions */
    bool has_masked_memory;   /* a partial vector costs no more to load or store than a whole one */
    bool has_broadcast_operand; /* a multiply-add can take one scalar from memory for all lanes */

    int64_t l1_bytes, l2_bytes; /* of data, for one core */
};

/* `features` is complete, as "+avx2,+fma,-avx512f"; where one is listed twice, the last stands. */
struct target target_describe(const char *triple, const char *cpu, const char *features);

#endif
