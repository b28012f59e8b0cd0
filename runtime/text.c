/* Statuses and types in words. Apart from model.c, so that only those who use them link them. */
#include "tfcc_rt.h"

static const char *const status_texts[] = {
    [TFCC_OK] = "success",
    [TFCC_ERROR_MISALIGNED_ARENA] = "the arena is misaligned",
    [TFCC_ERROR_ASSERTION] = "an assertion in the model failed",
    [TFCC_ERROR_NOT_FINITE] = "a checked tensor held a NaN or an infinity",
    [TFCC_ERROR_INDEX_OUT_OF_RANGE] = "an index was out of range",
    [TFCC_ERROR_DIVISION_BY_ZERO] = "an integer was divided by zero",
    [TFCC_ERROR_INVALID_ARGUMENT] = "an op refused its input",
    [TFCC_ERROR_UNSUPPORTED_CPU] = "this CPU lacks instructions that the model was compiled for",
    [TFCC_ERROR_NO_ENTROPY] = "the operating system gave no seed for the random ops",
    [TFCC_ERROR_SIZE_OUT_OF_BOUNDS] = "a size was outside its bounds",
    [TFCC_ERROR_SIZE_MISMATCH] = "sizes that must be equal were not",
    [TFCC_ERROR_DAMAGED_WEIGHTS] = "the weights do not match their checksum",
    [TFCC_ERROR_WRONG_ANSWER] = "the self-test did not give its known answer",
};

static const char *const type_names[] = {
    [TFCC_BOOL] = "bool",       [TFCC_INT8] = "int8",           [TFCC_INT16] = "int16",
    [TFCC_INT32] = "int32",     [TFCC_INT64] = "int64",         [TFCC_UINT8] = "uint8",
    [TFCC_UINT16] = "uint16",   [TFCC_UINT32] = "uint32",       [TFCC_UINT64] = "uint64",
    [TFCC_FLOAT16] = "float16", [TFCC_BFLOAT16] = "bfloat16",   [TFCC_FLOAT32] = "float32",
    [TFCC_FLOAT64] = "float64", [TFCC_COMPLEX64] = "complex64", [TFCC_COMPLEX128] = "complex128",
};

const char *tfcc_status_text(int status)
{
    if (status < TFCC_OK || status > TFCC_ERROR_WRONG_ANSWER)
        return "unknown status";
    return status_texts[status];
}

const char *tfcc_type_name(int type)
{
    if (type < TFCC_BOOL || type > TFCC_COMPLEX128)
        return "unknown type";
    return type_names[type];
}
