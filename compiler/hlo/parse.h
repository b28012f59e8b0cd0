/* HLO from text: the dumps of print.h, and graphs that are written by hand.
 *
 *     variable "calls" = s32[] {0}
 *
 *     graph body(go: bool[], x: f32[2,3]) {        # a graph comes before its first use
 *       return lt(reduce(x, combiner=max, axes=[0,1]), 100), mul(x, 2)
 *     }
 *
 *     entry "key"(x: f32[2,3] "input name", calls: s32[]) {
 *       loop = while(true, add(x, f32[2,3] {1, 2, 3, 4, 5, 6}), graphs=[body])
 *       y = f32[6] reshape(result(loop, index=1)) from "the model's node"
 *       return y "output name", add(calls, 1)
 *     }
 *
 * Every quoted name but a variable's is optional. An op needs a shape only where ops.def says that
 * it declares one, and `f32 convert(x)` gives a type alone. Attributes are the fields of struct
 * hlo_attrs, with the defaults of attrs.h. A literal with a single value is filled with it, and a
 * complex value is `(1, 2)`. A bare number is an s32 scalar, but beside the tensors of an
 * elementwise op or a pad it takes the shape that is needed there. */
#ifndef TFCC_HLO_PARSE_H
#define TFCC_HLO_PARSE_H

#include "hlo/graph.h"

/* These raise an error that gives the line. */
struct hlo_module *hlo_parse(struct arena *arena, const char *text);
const struct literal *hlo_parse_literal(struct arena *arena, const char *text);

#endif
