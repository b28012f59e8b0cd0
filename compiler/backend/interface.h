/* A model's interface: what its callers see, and what the header and the descriptor both say. */
#ifndef TFCC_BACKEND_INTERFACE_H
#define TFCC_BACKEND_INTERFACE_H

#include "lower/lower.h"

struct interface_tensor {
    const char *name; /* as the model spells it */
    enum dtype type;
    struct dims dims;
    int64_t count, bytes;
};

typedef VEC(struct interface_tensor) interface_tensor_list;

struct interface_entry {
    const char *key;  /* as the model spells it */
    const char *stem; /* of its symbols and macros: "model", or among several, "model_train" */
    interface_tensor_list inputs, outputs;
};

struct interface {
    const char *name; /* a C identifier */
    VEC(struct interface_entry) entries;
    interface_tensor_list variables;
    struct program_symbols symbols;
    uint64_t fingerprint;
};

/* Call it before the passes, which change the types of complex and 16-bit tensors. */
struct interface interface_of(const struct hlo_module *module, const char *name, bool is_parallel);

typedef VEC(const char *) symbol_list;

const char *interface_descriptor(struct arena *arena, const struct interface *interface);

/* The functions that the header declares, and then the descriptor. */
symbol_list interface_symbols(struct arena *arena, const struct interface *interface);

#endif
