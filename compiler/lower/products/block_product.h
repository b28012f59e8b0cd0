/* A dot whose left side and result are a few rows in scratch memory. Its right side is one matrix,
 * which is packed at run time, once for any number of such blocks. */
#ifndef TFCC_LOWER_PRODUCTS_BLOCK_PRODUCT_H
#define TFCC_LOWER_PRODUCTS_BLOCK_PRODUCT_H

#include "lower/products/microkernel.h"

/* Blocks have a multiple of so many rows, but for the last one. Any tile's rows divide it. */
enum { BLOCK_ROW_UNIT = 12 };

struct row_block {
    struct loop_value *memory;
    int64_t row_bytes;
};

struct block_product {
    const struct hlo_node *dot, *right;
    struct tile_shape tile;
    int last_rows;                    /* of the tiles that take what whole ones leave; may be 0 */
    enum dtype left_type, right_type; /* as the tiles read them */
    const struct index *terms, *columns; /* that are needed */

    struct loop_value *packed;
    /* Where bytes on the left are stored with the other sign: what that adds to each column. */
    struct loop_value *excess;
};

/* `right` is the dot's operand, or what lies under its mask. Only outside any loop. */
struct block_product block_product_new(struct emitter *e, const struct hlo_node *dot,
                                       const struct hlo_node *right, const struct index *terms,
                                       const struct index *columns, bool has_limited_rows);

/* The elements that a row must have room for. Past its terms, the left side holds zeros. */
int64_t block_product_left_width(const struct block_product *product);
int64_t block_product_result_width(const struct block_product *product);

int64_t block_product_packed_bytes(const struct block_product *product);

/* `batch` has the indices of the dot's batch axes. */
void block_product_pack(struct emitter *e, const struct block_product *product,
                        const struct position *batch);

/* Elements of the dot's left operand, as a block must hold them. */
struct loop_value *as_block_factor(struct emitter *e, const struct block_product *product,
                                   struct loop_value *value);

void block_product_multiply(struct emitter *e, const struct block_product *product,
                            struct row_block left, struct row_block result,
                            const struct index *rows);

struct loop_value *block_load(struct indexer *ix, struct row_block block, enum dtype type,
                              const struct index *row, const struct index *columns);
void block_store(struct indexer *ix, struct row_block block, const struct index *row,
                 const struct index *columns, struct loop_value *value);

/* The position in a matrix of that batch. */
struct position matrix_position(const struct position *batch, const struct index *row,
                                const struct index *column);

#endif
