/* A model's interface: what its callers see, and what the header and the descriptor both say. */
#ifndef TFCC_BACKEND_INTERFACE_INTERFACE_H
#define TFCC_BACKEND_INTERFACE_INTERFACE_H

#include "backend/interface/origin.h"
#include "hlo/entry_sizes.h"
#include "lower/lower.h"
#include "support/text.h"

struct interface_tensor {
    const char *name; /* as the model spells it */
    enum dtype type;
    struct dims dims;
    int64_t count, bytes;
    int64_t rows; /* of a batch, if it grows with the sizes of a list; else 0 */
    float scale;  /* if it is quantized, real = scale * (q - zero_point); else 0 */
    int zero_point;
    enum dtype stored_type; /* of a float variable that has a scale: how the state holds it */

    /* In an entry with run-time sizes: for each axis, the place of its size among the entry's, or
     * -1 if it is fixed. Otherwise it is empty. */
    struct dims size_places;
};

/* A size that is decided at run time. */
struct interface_size {
    const char *name; /* that of --dim; for an output's, the first that has it, as "boxes_dim0" */
    struct size_range range;
    bool is_given; /* by the caller; otherwise a run gives it back */
};

typedef VEC(struct interface_tensor) interface_tensor_list;

struct interface_entry {
    const char *key;  /* as the model spells it */
    const char *stem; /* of its symbols and macros: "model", or among several, "model_train" */
    interface_tensor_list inputs, outputs;
    bool is_sized; /* a run takes and gives each tensor's sizes, and the lists have their bounds */
    VEC(struct interface_size) sizes; /* those that are given come first */
};

/* An input that takes only the newest frames of a window. The step is 0 if there is none. */
struct interface_stream {
    int input, axis;
    int64_t step, window;
};

struct interface {
    const char *name; /* a C identifier */
    VEC(struct interface_entry) entries;
    interface_tensor_list variables;
    struct dims batch_sizes; /* empty unless there are several. The tensors are for the first */
    string_list cpus;        /* those that `init` chooses among, if any */
    bool checks_sizes;       /* a run may fail for a size, of the caller's or its own */
    struct interface_stream stream;
    struct program_symbols symbols;
    uint64_t fingerprint;
    struct origin origin;
};

/* Call it before the passes, which change the types of complex and 16-bit tensors. */
struct interface interface_of(const struct hlo_module *module, const char *name, bool is_parallel);

/* Gives each entry its functions for any count. `next` is the model at the second of the sizes. */
void interface_add_batches(struct interface *interface, const struct hlo_module *next,
                           struct dims sizes);

/* Gives each entry a run in each way that those flags, of enum entry_way, combine to. */
void interface_add_ways(struct arena *arena, struct interface *interface, int ways);

/* Records which variables the module now stores quantized: those that have a scale. */
void interface_add_state_scales(struct interface *interface, const struct hlo_module *module,
                                hlo_scale_list scales);

/* Shortens the input of its `stream`, and adds the variables that the streamed module has gained.
 */
void interface_add_stream(struct interface *interface, const struct hlo_module *streamed);

/* NULL if that axis is fixed. */
const struct interface_size *interface_axis_size(const struct interface_entry *entry,
                                                 const struct interface_tensor *tensor, int axis);

/* Its sizes with `separator` between them: a number, a given size's name, or a bound as "<=40". */
const char *interface_dims_text(struct arena *arena, const struct interface_entry *entry,
                                const struct interface_tensor *tensor, const char *separator);

/* From an entry's first input to its first output, among its memory_layout's tensor_offsets. */
static inline int interface_first_output(const struct interface_entry *entry)
{
    return entry->inputs.count * (entry->is_sized ? 2 : 1);
}

int64_t interface_row_bytes(const struct interface_tensor *tensor);

const char *interface_descriptor(struct arena *arena, const struct interface *interface);

/* The functions that the header declares, and then the descriptor. */
string_list interface_symbols(struct arena *arena, const struct interface *interface);

/* The fingerprint, as a C constant. */
const char *fingerprint_text(struct arena *arena, const struct interface *interface);

/* What the symbols' second names add to their first. */
const char *fingerprint_suffix(struct arena *arena, const struct interface *interface);

#endif
