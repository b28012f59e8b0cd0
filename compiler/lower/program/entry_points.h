/* The functions that return a status: those that a program calls, and those just behind them. */
#ifndef TFCC_LOWER_PROGRAM_ENTRY_POINTS_H
#define TFCC_LOWER_PROGRAM_ENTRY_POINTS_H

#include "hlo/graph.h"
#include "loop/builder.h"

/* An entry's code takes (arena, inputs..., outputs...). Its parallel form takes a pool first, and
 * so a form's number is also the place of its arena. */
enum entry_form { FORM_SERIAL, FORM_PARALLEL, FORM_COUNT };

/* A hidden function of so many pointers. */
struct loop_builder entry_begin(struct loop_module *code, const struct target *target,
                                int pointers);

/* Adds it to the code, with a name that starts with `kind`. */
struct loop_function *entry_end(struct loop_module *code, struct loop_builder *b, const char *kind);

void entry_export(struct loop_function *function, const char *symbol);

struct loop_value *entry_status(struct loop_builder *b, int64_t code);

void entry_fail_if(struct loop_builder *b, struct loop_value *condition, enum hlo_failure failure);
void entry_refuse_misaligned(struct loop_builder *b, struct loop_value *memory, int64_t align);

/* Calls `callee`, and returns its status unless that is 0. */
void entry_call(struct loop_builder *b, const struct loop_function *callee,
                struct loop_value *const *arguments);

/* Exports a function that is like `callee`, but takes the entry's tensors in two arrays. Where they
 * have sizes, an array of those follows each. */
void entry_export_with_arrays(struct loop_module *code, const struct target *target,
                              const struct hlo_entry *entry, const struct loop_function *callee,
                              const char *symbol);

static inline int entry_tensor_count(const struct hlo_entry *entry)
{
    return entry->input_names.count + entry->output_names.count;
}

/* Among its inputs, and then its outputs. */
static inline const struct hlo_node *entry_tensor(const struct hlo_entry *entry, int index)
{
    int inputs = entry->input_names.count;
    return index < inputs ? entry->graph->parameters.at[index]
                          : entry->graph->results.at[index - inputs];
}

#endif
