/* The tfcc runtime, libtfcc_rt.a: for programs that drive any model, or find tensors by name.
 * It also has the thread pool. A model that is compiled without --threads and is called through its
 * own header needs none of this. Only tfcc_pool_create and BLIS allocate.
 *
 *     const tfcc_model *model = &kws_descriptor;
 *     const tfcc_signature *signature = model->signatures[0];
 *     inputs[tfcc_input_index(signature, "audio")] = samples;
 *     ...
 *     model->init(arena);
 *     int status = signature->invoke(arena, inputs, outputs);
 */
#ifndef TFCC_RT_H
#define TFCC_RT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add members at the ends of the records below. Only a model in which an input
 * or an output has a run-time size has version 4, and the members for that. Only one whose state
 * holds a float variable quantized has version 5. */
#define TFCC_DESCRIPTOR_VERSION 3
#define TFCC_SIZED_DESCRIPTOR_VERSION 4
#define TFCC_CODED_DESCRIPTOR_VERSION 5

/* What a model's functions return. Its own header has the same numbers. */
enum tfcc_status {
    TFCC_OK = 0,
    TFCC_ERROR_MISALIGNED_ARENA = 1,
    TFCC_ERROR_ASSERTION = 2,
    TFCC_ERROR_NOT_FINITE = 3,
    TFCC_ERROR_INDEX_OUT_OF_RANGE = 4,
    TFCC_ERROR_DIVISION_BY_ZERO = 5,
    TFCC_ERROR_INVALID_ARGUMENT = 6,
    TFCC_ERROR_UNSUPPORTED_CPU = 7,
    TFCC_ERROR_NO_ENTROPY = 8,
    TFCC_ERROR_SIZE_OUT_OF_BOUNDS = 9, /* one that was given, or that the data decided */
    TFCC_ERROR_SIZE_MISMATCH = 10,     /* sizes that must be equal were not */
    TFCC_ERROR_DAMAGED_WEIGHTS = 11,   /* these two are from a self-test */
    TFCC_ERROR_WRONG_ANSWER = 12
};

enum tfcc_type {
    TFCC_BOOL = 1, /* one byte, 0 or 1 */
    TFCC_INT8 = 2,
    TFCC_INT16 = 3,
    TFCC_INT32 = 4,
    TFCC_INT64 = 5,
    TFCC_UINT8 = 6,
    TFCC_UINT16 = 7,
    TFCC_UINT32 = 8,
    TFCC_UINT64 = 9,
    TFCC_FLOAT16 = 10,
    TFCC_BFLOAT16 = 11,
    TFCC_FLOAT32 = 12,
    TFCC_FLOAT64 = 13,
    TFCC_COMPLEX64 = 14,
    TFCC_COMPLEX128 = 15
};

typedef struct tfcc_tensor {
    const char *name; /* as the model spells it */
    int32_t type;     /* an enum tfcc_type */
    int32_t rank;
    const int64_t *dims; /* NULL for rank 0 */
    size_t count, bytes;
    size_t offset; /* in the arena: of a variable, and with --io-in-arena, of any tensor */

    /* From version 2. */
    size_t row_bytes; /* for each row of `invoke_batch`; 0 in a tensor that all rows share */
    float scale;      /* if it is quantized, real = scale * (q - zero_point); otherwise 0 */
    int32_t zero_point;

    /* From version 4, in a signature that has run-time sizes, where `dims`, `count` and `bytes` are
     * bounds: for each axis, its place in the signature's `sizes`, or -1 if it is fixed. Otherwise
     * NULL. tfcc_axis_size reads it. */
    const int64_t *size_places;

    /* From version 5, in a float32 variable that has a scale: the integer type that lies at
     * `offset`. Otherwise 0. tfcc_get_variable and tfcc_set_variable convert it. */
    int32_t stored_type;
} tfcc_tensor;

/* A size that is decided at run time. All the axes that share it are equal. */
typedef struct tfcc_size {
    const char *name; /* that of --dim; for an output's, the first that has it, as "boxes_dim0" */
    size_t least, most;
    int32_t is_given; /* 1 if the caller gives it with the inputs, and 0 if a run gives it back */
} tfcc_size;

typedef void tfcc_task(void *context, size_t index);

/* What runs the parts of a split kernel. tfcc_pool_create makes one. To use threads of its own, a
 * program fills one in: `parallel_for` calls task(context, i) once for each i below `count`, in any
 * order and on any threads, and returns when all have finished and their writes are visible. */
typedef struct tfcc_pool {
    void (*parallel_for)(void *user, tfcc_task *task, void *context, size_t count);
    void *user;
} tfcc_pool;

/* An entry point. */
typedef struct tfcc_signature {
    const char *name; /* the SavedModel's key; "" for a graph */
    int32_t input_count, output_count;
    const tfcc_tensor *const *inputs;
    const tfcc_tensor *const *outputs;
    int (*invoke)(void *arena, const void *const inputs[], void *const outputs[]);
    /* NULL unless the model was compiled with --threads. */
    int (*invoke_parallel)(tfcc_pool *pool, void *arena, const void *const inputs[],
                           void *const outputs[]);

    /* From version 2: the same for `count` rows. NULL unless --batch had a list. */
    int (*invoke_batch)(void *arena, size_t count, const void *const inputs[],
                        void *const outputs[]);
    int (*invoke_batch_parallel)(tfcc_pool *pool, void *arena, size_t count,
                                 const void *const inputs[], void *const outputs[]);

    /* From version 4. They are NULL and 0 unless this signature has run-time sizes. If it has,
     * `invoke` only returns TFCC_ERROR_SIZE_MISMATCH, and the three after it are NULL. */
    int (*invoke_sized)(void *arena, const void *const inputs[], const int64_t *const input_dims[],
                        void *const outputs[], int64_t *const output_dims[]);
    int (*invoke_sized_parallel)(tfcc_pool *pool, void *arena, const void *const inputs[],
                                 const int64_t *const input_dims[], void *const outputs[],
                                 int64_t *const output_dims[]);
    int32_t size_count;
    const tfcc_size *const *sizes;
} tfcc_signature;

/* Each object exports one, as NAME_descriptor. */
typedef struct tfcc_model {
    int32_t version; /* of these records; see TFCC_DESCRIPTOR_VERSION */
    const char *name;
    size_t arena_bytes, arena_align, state_bytes;
    int (*init)(void *arena);
    int32_t signature_count, variable_count;
    const tfcc_signature *const *signatures;
    const tfcc_tensor *const *variables;

    /* From version 2. */
    uint64_t fingerprint; /* the header's NAME_FINGERPRINT */

    /* From version 3: the header's NAME_seed. NULL unless a random op of the model has no seed. */
    int (*seed)(void *arena, uint64_t seed);
} tfcc_model;

/* NULL if there is none of that name. */
const tfcc_signature *tfcc_find_signature(const tfcc_model *model, const char *name);
const tfcc_tensor *tfcc_find_variable(const tfcc_model *model, const char *name);

/* The tensor's place in the arrays that `invoke` takes, or -1 if there is none of that name. */
int tfcc_input_index(const tfcc_signature *signature, const char *name);
int tfcc_output_index(const tfcc_signature *signature, const char *name);

/* The run-time size of an axis of one of the signature's tensors, or NULL if that is fixed. */
const tfcc_size *tfcc_axis_size(const tfcc_model *model, const tfcc_signature *signature,
                                const tfcc_tensor *tensor, int axis);

/* Calls any signature, with run-time sizes or without. input_dims[i] and output_dims[i] each hold
 * all of that tensor's sizes. It uses the pool, which may be NULL, if the model has --threads. */
int tfcc_invoke_sized(const tfcc_model *model, const tfcc_signature *signature, tfcc_pool *pool,
                      void *arena, const void *const inputs[], const int64_t *const input_dims[],
                      void *const outputs[], int64_t *const output_dims[]);

/* Copy a variable's `bytes` out of the state and into it. If it is stored quantized, a value that
 * is set is rounded to the nearest step. */
void tfcc_get_variable(const tfcc_tensor *variable, const void *arena, void *values);
void tfcc_set_variable(const tfcc_tensor *variable, void *arena, const void *values);

#define TFCC_MAX_THREADS 1024

/* A pool of 1 to TFCC_MAX_THREADS threads, of which the caller of a model is one. Returns NULL for
 * another number, or if the system refuses. Idle threads spin for half a millisecond, then sleep.
 * Any models and callers may share it: a caller that finds it busy does the work alone. So does
 * a forked child, which has none of the threads; it may still destroy the pool. */
tfcc_pool *tfcc_pool_create(int threads);

/* For NULL, or for a pool from tfcc_pool_create that no call is using. */
void tfcc_pool_destroy(tfcc_pool *pool);

/* Calls task(context, i) for each i below `count`: through the pool or, if it is NULL, in turn. */
void tfcc_pool_run(tfcc_pool *pool, tfcc_task *task, void *context, size_t count);

/* What a model compiled with --blis calls, in libtfcc_blis.a: c = a b, where c is dense and each
 * factor has its distances, in elements, from row to row and from column to column. */
void tfcc_blis_f32(ptrdiff_t rows, ptrdiff_t columns, ptrdiff_t terms, const float *a,
                   ptrdiff_t a_row, ptrdiff_t a_column, const float *b, ptrdiff_t b_row,
                   ptrdiff_t b_column, float *c);
void tfcc_blis_f64(ptrdiff_t rows, ptrdiff_t columns, ptrdiff_t terms, const double *a,
                   ptrdiff_t a_row, ptrdiff_t a_column, const double *b, ptrdiff_t b_row,
                   ptrdiff_t b_column, double *c);

/* Never NULL. */
const char *tfcc_status_text(int status);
const char *tfcc_type_name(int type); /* as "float32" */

#ifdef __cplusplus
}
#endif

#endif
