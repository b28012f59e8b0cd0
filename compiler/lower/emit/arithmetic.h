/* HLO's elementwise ops as loop IR, on scalars and on vectors of any length. */
#ifndef TFCC_LOWER_EMIT_ARITHMETIC_H
#define TFCC_LOWER_EMIT_ARITHMETIC_H

#include "hlo/op.h"
#include "loop/builder.h"

/* The element that holds a type in the loop IR: u16 for a 16-bit float, else the type itself. */
enum dtype storage_type(enum dtype type);

/* Any elementwise op but convert and bitcast, with ops.def's meaning, on real types. Only select
 * takes 16-bit floats. Operands are scalars, or vectors of one length. */
struct loop_value *emit_elementwise(struct loop_builder *b, enum hlo_op op,
                                    struct loop_value *const *operands);

/* The same for two operands, as a reduction's combiner has. */
struct loop_value *emit_binary(struct loop_builder *b, enum hlo_op op, struct loop_value *x,
                               struct loop_value *y);

/* HLO_CONVERT between real types. A 16-bit float converts only to and from f32. */
struct loop_value *emit_convert(struct loop_builder *b, struct loop_value *x, enum dtype from,
                                enum dtype to);

/* The same from f32 to bf16, by the instruction of a target that has a bf16 unit. */
struct loop_value *emit_flushing_bf16(struct loop_builder *b, struct loop_value *x);

/* Both conditions, either of which may be NULL for true. */
struct loop_value *emit_both(struct loop_builder *b, struct loop_value *x, struct loop_value *y);

#endif
