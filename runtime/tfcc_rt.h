/* The tfcc runtime, libtfcc_rt.a: for programs that drive any model, or find tensors by name.
 * A program that calls a model through its own header needs none of this. Nothing here allocates.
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

/* Later versions only add members at the ends of the records below. */
#define TFCC_DESCRIPTOR_VERSION 1

/* What a model's functions return. Its own header has the same numbers. */
enum tfcc_status {
    TFCC_OK = 0,
    TFCC_ERROR_MISALIGNED_ARENA = 1,
    TFCC_ERROR_ASSERTION = 2,
    TFCC_ERROR_NOT_FINITE = 3,
    TFCC_ERROR_INDEX_OUT_OF_RANGE = 4,
    TFCC_ERROR_DIVISION_BY_ZERO = 5,
    TFCC_ERROR_INVALID_ARGUMENT = 6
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
    size_t offset; /* for tfcc_get_variable and tfcc_set_variable */
} tfcc_tensor;

/* An entry point. */
typedef struct tfcc_signature {
    const char *name; /* the SavedModel's key; "" for a graph */
    int32_t input_count, output_count;
    const tfcc_tensor *const *inputs;
    const tfcc_tensor *const *outputs;
    int (*invoke)(void *arena, const void *const inputs[], void *const outputs[]);
} tfcc_signature;

/* Each object exports one, as NAME_descriptor. */
typedef struct tfcc_model {
    int32_t version; /* the TFCC_DESCRIPTOR_VERSION of the tfcc that compiled it */
    const char *name;
    size_t arena_bytes, arena_align, state_bytes;
    int (*init)(void *arena);
    int32_t signature_count, variable_count;
    const tfcc_signature *const *signatures;
    const tfcc_tensor *const *variables;
} tfcc_model;

/* NULL if there is none of that name. */
const tfcc_signature *tfcc_find_signature(const tfcc_model *model, const char *name);
const tfcc_tensor *tfcc_find_variable(const tfcc_model *model, const char *name);

/* The tensor's place in the arrays that `invoke` takes, or -1 if there is none of that name. */
int tfcc_input_index(const tfcc_signature *signature, const char *name);
int tfcc_output_index(const tfcc_signature *signature, const char *name);

/* Copy a variable's `bytes` out of the state and into it. */
void tfcc_get_variable(const tfcc_tensor *variable, const void *arena, void *values);
void tfcc_set_variable(const tfcc_tensor *variable, void *arena, const void *values);

/* Never NULL. */
const char *tfcc_status_text(int status);
const char *tfcc_type_name(int type); /* as "float32" */

#ifdef __cplusplus
}
#endif

#endif
