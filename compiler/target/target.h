/* A plain description of the machine that code is made for. */
#ifndef TFCC_TARGET_TARGET_H
#define TFCC_TARGET_TARGET_H

#include "support/arena.h"
#include "target/dot_units.h"
#include "target/triple.h"

#include <stdint.h>

struct target {
    const char *triple, *cpu, *features; /* as LLVM spells them */
    const char *family;                  /* as "arm" */
    const char *abi; /* "hard" or "soft" on Arm, as "ilp32f" on RISC-V, and elsewhere NULL */
    enum object_format format;
    int pointer_bytes;
    bool has_operating_system;

    int float_bytes;          /* of the widest float that has instructions; 0 with no FPU */
    int vector_bytes;         /* 0 where there is no vector unit for float32 */
    int vector_registers;     /* or, with no vector unit, those for floats */
    bool has_fma;             /* for floats of up to `float_bytes` */
    bool has_vector_rounding; /* floor and its kin are instructions */
    bool widens_halves;       /* so is the conversion from f16 to f32 */
    bool has_masked_memory;   /* a partial vector costs no more to load or store than a whole one */
    bool has_broadcast_operand; /* a multiply-add can take one scalar from memory for all lanes */
    bool has_scalar_operand;    /* or from an integer register */
    bool has_lane_operand;      /* or from any lane of a vector register */
    bool pairs_loads;           /* neighbours load together, and the second waits in a register */

    bool is_in_order; /* one of AArch64's small cores */

    int integer_registers;                         /* that most instructions can name */
    const struct dot_unit *dot_units, *bf16_units; /* the first are for integers */
    int dot_unit_count, bf16_unit_count;

    /* One instruction at a time, with code in flash: count instructions, and spend few bytes. */
    bool is_microcontroller;

    int64_t l1_bytes, l2_bytes; /* of data, for one core */

    const struct target *better; /* the next CPU of a list, or NULL */
    bool is_automatic; /* tfcc chose that list, and drops it where it would not work or not gain */
};

/* `triple` is normalized, and has an architecture.
 * `features` is complete, as "+avx2,+fma,-avx512f"; where one is listed twice, the last stands. */
struct target target_describe(const char *triple, const char *cpu, const char *features);

bool target_has_feature(const struct target *target, const char *name);

/* Whether a fused multiply-add takes three cycles, where a multiply and an add take two if they are
 * not neighbours. It then counts as having none. */
bool target_fuses_slowly(const struct target *target);

/* Whether its linkers can place data more than 2 GiB from the code. */
bool target_has_far_data(const struct target *target);

enum branch_protection {
    BRANCHES_UNPROTECTED,
    BRANCHES_BTI_AND_PAC,
    BRANCHES_IBT_AND_SHADOW_STACK
};

/* What its objects keep to. A linker turns it on only where every object says that it does. */
enum branch_protection target_branch_protection(const struct target *target);

/* Passes floats in integer registers, though there may be an FPU. */
void target_use_soft_abi(struct target *target);

/* What portable C may assume: scalars, no fused multiply-add, no operating system, and offsets of
 * 32 bits. Its tiles suit the registers and caches of `tuned_for`, or if NULL a microcontroller's.
 */
struct target target_portable(const struct target *tuned_for);

#endif
