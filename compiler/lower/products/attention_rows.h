/* The steps between attention's two dots, on a block of rows in scratch memory.
 *
 * They run in passes along each row. A pass computes the steps that wait for no further reduction,
 * joins them into their reductions, and stores only what a later pass reads, mostly in place. */
#ifndef TFCC_LOWER_PRODUCTS_ATTENTION_ROWS_H
#define TFCC_LOWER_PRODUCTS_ATTENTION_ROWS_H

#include "lower/products/block_product.h"
#include "passes/attention_form.h"

struct attention_rows {
    const struct attention *attention;
    const struct block_product *mix;
    int lanes, pass_count;

    struct row_block scores, weights; /* the first dot's result, and the second's left side */
    int weights_pass;

    /* By step: the first pass that can have it, and where it is stored, if it is. */
    int passes[MOST_ATTENTION_STEPS];
    struct row_block stored[MOST_ATTENTION_STEPS];
};

/* The bytes of a row of scores, of which the first dot writes so many. */
int64_t score_row_bytes(const struct emitter *e, int64_t width);

/* Only outside any loop. */
struct attention_rows attention_rows_new(struct emitter *e, const struct attention *attention,
                                         const struct block_product *mix, int64_t block_rows,
                                         int64_t row_bytes);

/* Some rows of one head. */
struct query_block {
    struct position batch;
    const struct index *first, *rows;
};

/* Of one element of a row of the block. */
struct position query_position(struct indexer *ix, const struct attention *attention,
                               const struct query_block *block, const struct index *row,
                               const struct index *columns);

/* From the scores to the weights. */
void emit_attention_rows(struct emitter *e, const struct attention_rows *rows,
                         const struct query_block *block);

/* Afterwards, and while the scope lasts, the emitter has the row factor at that row's position. */
void provide_row_factor(struct emitter *e, const struct attention_rows *rows,
                        const struct position *position, const struct index *row);

/* Tells the emitter a node's value at a position, for as long as the scope lasts. */
struct loop_value *provide_value(struct emitter *e, const struct hlo_node *node,
                                 const struct position *position, struct loop_value *value);

#endif
