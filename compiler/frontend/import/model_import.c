#include "frontend/import/model_import.h"

#include "frontend/import/cuts/inner_cut.h"
#include "frontend/import/entries/entries.h"
#include "frontend/import/import.h"
#include "frontend/import/size_names.h"
#include "support/progress.h"

struct hlo_module *import_model_as(struct arena *arena, const struct model_format *format,
                                   const struct import_options *options)
{
    struct source_model model = read_model(arena, format, options);
    struct import_request request = request_entries(arena, options, &model);
    if (format->load_variables)
        format->load_variables(arena, &request);
    cut_inside_functions(arena, &request);
    check_size_names(arena, &request);
    request.is_for_microcontroller = options->is_for_microcontroller;
    request.examples = options->examples;
    request.takes_trained_ranges = options->takes_trained_ranges;
    request.scales_dynamically = options->scales_dynamically;
    progress_report(arena->diag, "importing", 0, 0);
    struct hlo_module *module = options->for_class ? format->import_class(arena, options, &request)
                                                   : import_graph(arena, &request);
    for (int i = 0; i < request.assumptions.count; i++)
        VEC_PUSH(arena, &module->assumptions, request.assumptions.at[i]);
    return module;
}
