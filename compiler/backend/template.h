/* The files of codegen_templates/, which the build embeds, and the filling of their {{holes}}. */
#ifndef TFCC_BACKEND_TEMPLATE_H
#define TFCC_BACKEND_TEMPLATE_H

#include "support/text.h"

extern const char template_header[], template_entry[], template_tensor[], template_accessors[],
    template_complex[], template_stack[], template_parallel[], template_sized_entry[],
    template_sized_parallel[], template_profile[], template_source[];
extern const char template_batch[], template_batch_parallel[], template_cpu_choice[];
extern const char template_size[], template_size_errors[];
extern const char template_seed[], template_stream[], template_coded_accessors[],
    template_entropy[];
extern const char template_origin[], template_memory_type[], template_scratch[], template_slices[];
extern const char template_self_test[], template_load[], template_store[], template_large_array[],
    template_weights[];
extern const char template_class[], template_class_members[], template_class_parallel[];
extern const char template_tfcc_rt[], template_xla_compiled_cpu_function[]; /* the runtime's */

struct template_value {
    const char *hole, *text;
};

/* Appends the template. Each of its holes has a value, which is copied as it is. */
void template_fill(struct text *out, const char *source, const struct template_value *values,
                   size_t count);

#endif
