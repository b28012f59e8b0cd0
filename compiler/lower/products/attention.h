/* The generator for attention, which takes a block of queries at a time. */
#ifndef TFCC_LOWER_PRODUCTS_ATTENTION_H
#define TFCC_LOWER_PRODUCTS_ATTENTION_H

#include "lower/emit/emitter.h"

/* Returns false, and writes nothing, unless the fusion is attention. */
bool generate_attention(struct emitter *e);

#endif
