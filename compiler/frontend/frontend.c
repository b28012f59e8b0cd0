#include "frontend/checkpoint_path.h"
#include "frontend/class_import.h"
#include "frontend/model_file.h"
#include "frontend/saved_model.h"
#include "support/progress.h"

const Tf__GraphDef *read_model_graph(struct arena *arena, const char *path)
{
    if (checkpoint_exists(arena, checkpoint_prefix(arena, path)))
        diag_raise(
            arena->diag,
            "%s: this is a checkpoint; give a GraphDef as the model, and this with --checkpoint",
            path);
    return read_graph_file(arena, path);
}

static struct import_request graph_request(struct arena *arena,
                                           const struct import_options *options)
{
    struct import_request request = {
        .path = options->model_path,
        .graph = read_model_graph(arena, options->model_path),
    };
    if (options->signatures.count > 0 || options->tags)
        diag_raise(arena->diag,
                   "%s: this is a GraphDef; --signature and --tags are for a SavedModel",
                   request.path);
    request_from_options(arena, options, &request);
    if (options->checkpoint_path)
        request_variables(arena, NULL, checkpoint_prefix(arena, options->checkpoint_path),
                          &request);
    return request;
}

struct hlo_module *import_model(struct arena *arena, const struct import_options *options)
{
    progress_report(arena->diag, "reading the model", 0, 0);
    struct import_request request = is_saved_model(options->model_path)
                                        ? saved_model_request(arena, options)
                                        : graph_request(arena, options);
    request.examples = options->examples;
    request.takes_trained_ranges = options->takes_trained_ranges;
    progress_report(arena->diag, "importing", 0, 0);
    return options->for_class ? import_for_class(arena, options, &request)
                              : import_graph(arena, &request);
}
