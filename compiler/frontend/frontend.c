#include "frontend/import.h"
#include "frontend/model_file.h"

struct hlo_module *import_model(struct arena *arena, const struct import_options *options)
{
    struct import_request request = {
        .path = options->model_path,
        .graph = read_graph_file(arena, options->model_path),
    };
    if (options->signatures.count > 0)
        diag_raise(arena->diag, "%s: a GraphDef has no signatures; --signature is for a SavedModel",
                   request.path);
    request_from_options(arena, options, &request);
    return import_graph(arena, &request);
}
