#include "driver/commands/run.h"

#include "driver/commands/answer.h"
#include "driver/commands/run_answer.h"
#include "driver/compile.h"
#include "driver/outputs/outputs.h"
#include "driver/quantizing/quantizing.h"
#include "driver/running/loaded_model.h"
#include "driver/running/precision.h"
#include "driver/running/tensor_files.h"
#include "driver/running/window.h"
#include "driver/stages/code_generation.h"
#include "hlo/evaluate.h"
#include "hlo/literal_file.h"
#include "support/progress.h"

#include <string.h>

struct model_run {
    struct arena *arena;
    const struct options *options;
    struct run_result result;
    const struct tensor_file *inputs; /* by tensor */
    struct tensor_file *expected;
    struct literal **saved; /* by output; all steps' values, or NULL */

    /* With --verify, the model that the evaluator runs, and its state. */
    const struct hlo_module *reference;
    const struct literal **state;
    struct sliding_window window; /* of a stream, since that model takes it whole */
};

void check_runs_here(struct arena *arena, struct options *options)
{
    const char *command = command_words(arena, options->command);
    if (options->output.object_path || options->machine.triple ||
        names_implied_triple(options->machine.cpu))
        diag_raise(arena->diag,
                   "%s runs the model here and writes no object, so it takes neither -o OUT.o nor "
                   "--target, nor another machine's CPU; to time a model elsewhere, compile it "
                   "with --profile",
                   command);
    if (options->input_files.count > 0 && options->import.signatures.count > 1)
        diag_raise(arena->diag, "with input files, %s takes one --signature", command);
}

void check_run_options(struct arena *arena, struct options *options)
{
    check_runs_here(arena, options);
    if (options->import.signatures.count > 1)
        diag_raise(arena->diag, "tfcc run takes one --signature");
    if ((options->tolerance.relative || options->tolerance.absolute) && !options->verifies &&
        options->expected_files.count == 0)
        diag_raise(arena->diag, "--rtol and --atol are for comparing; add --expect or --verify");
}

void refuse_failed_call(struct arena *arena, int status, bool has_made_up_inputs)
{
    if (status == TFCC_ERROR_SIZE_OUT_OF_BOUNDS)
        diag_raise(arena->diag,
                   "the model stopped with error code %d: %s; %s inputs make a result larger than "
                   "its bound, so raise --max-dim",
                   status, tfcc_status_text(status), has_made_up_inputs ? "its made-up" : "these");
    diag_raise(arena->diag, "the model stopped with error code %d: %s; %s", status,
               tfcc_status_text(status),
               has_made_up_inputs ? "its inputs were made up, so give .npy files after the model, "
                                    "or pin the inputs that it checks with --set"
                                  : "check the values of its inputs");
}

/* One -o may name a folder for them all. */
static struct tensor_file *files_to_save(const struct model_run *run)
{
    struct arena *arena = run->arena;
    const interface_tensor_list *outputs = &run->result.entry->outputs;
    tensor_file_list files = tensor_files_named(arena, run->options->saved_files);
    if (files.count == 1 && !files.at[0].name &&
        (file_is_folder(files.at[0].path) || !strchr(file_name(files.at[0].path), '.'))) {
        const char *folder = files.at[0].path;
        const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
        file_make_folder(arena, folder);
        files.count = 0;
        for (int i = 0; i < outputs->count; i++) {
            const char *path = text_format(arena, "%s%soutput_%d.npy", folder, slash, i);
            VEC_PUSH(arena, &files, ((struct tensor_file){.path = path}));
        }
    }
    return tensor_files_match(arena, files, outputs, "output");
}

static void prepare_outputs(struct model_run *run, tensor_file_list expected,
                            const enum dtype *precisions)
{
    struct arena *arena = run->arena;
    const interface_tensor_list *tensors = &run->result.entry->outputs;
    run->expected = tensor_files_match(arena, expected, tensors, "output");
    const struct tensor_file *saved = files_to_save(run);
    run->saved = ARENA_ARRAY(arena, struct literal *, tensors->count);
    run->result.outputs = ARENA_ARRAY(arena, struct run_output, tensors->count);
    for (int i = 0; i < tensors->count; i++) {
        const struct interface_tensor *tensor = &tensors->at[i];
        run->result.outputs[i] = (struct run_output){.tensor = tensor,
                                                     .saved_path = saved[i].path,
                                                     .expected_path = run->expected[i].path,
                                                     .with_file.precision = precisions[i],
                                                     .with_evaluator.precision = precisions[i]};
        if (run->expected[i].path)
            tensor_file_fit(arena, &run->expected[i], run->result.entry, tensor, run->result.steps);
        struct dims dims =
            run->options->steps ? dims_insert(tensor->dims, 0, run->options->steps) : tensor->dims;
        if (saved[i].path && dims.overflowed)
            diag_raise(arena->diag, "'%s' has too many axes to save with --steps", tensor->name);
        run->saved[i] = saved[i].path ? literal_new(arena, tensor->type, dims) : NULL;
    }
}

/* The reference is the model as it was imported, so that it checks the passes too, or else as it
 * was quantized. */
static void prepare_verifying(struct model_run *run, const struct compilation *compiled,
                              const struct target *target)
{
    struct hlo_module *reference = import_model(run->arena, &run->options->import);
    struct quantize_request request = {&run->options->import, &run->options->quantize,
                                       compiled->ranges};
    if (request.choices->mode != QUANTIZE_NONE) {
        struct pass_options passes = {.target = target};
        simplify_model(reference, &request, passes);
        quantize_model(reference, &request, &passes);
    }
    run->reference = reference;
    run->window = sliding_window_new(run->arena, &compiled->interface);
    /* Past a real size, a kernel's result may be anything, so only the outputs can be judged. */
    if (reference->sizes.origins.count > 0)
        return;
    run->result.kernels = ARENA_NEW(run->arena, struct kernel_check);
    *run->result.kernels =
        (struct kernel_check){.program = &compiled->program, .tolerance = &run->options->tolerance};
}

/* The evaluator's random ops start where the compiled model's do. */
static void start_reference(struct model_run *run, const struct loaded_model *model)
{
    run->state = ARENA_ARRAY(run->arena, const struct literal *, run->reference->variables.count);
    for (int i = 0; i < run->reference->variables.count; i++) {
        const struct hlo_variable *variable = &run->reference->variables.at[i];
        run->state[i] = variable->initial;
        if (!variable->takes_seed)
            continue;
        struct literal *counter = literal_new(run->arena, variable->initial->type, NO_DIMS);
        tfcc_get_variable(model->descriptor->variables[i], model->memory, counter->data);
        run->state[i] = counter;
    }
}

/* The evaluator takes each input as large as its bounds, and then the sizes of each. */
static void pass_sized_inputs(const struct model_run *run, const struct model_call *call,
                              const struct literal **arguments)
{
    const interface_tensor_list *tensors = &run->result.entry->inputs;
    for (int i = 0; i < tensors->count; i++) {
        const struct literal *input = &call->inputs[i];
        struct literal *whole = arena_copy(run->arena, input, sizeof *input);
        model_call_resize(whole, tensors->at[i].dims);
        struct literal *sizes = literal_new(run->arena, DTYPE_S64, DIMS(input->dims.count));
        memcpy(sizes->data, input->dims.at, literal_bytes(sizes));
        arguments[i] = whole;
        arguments[tensors->count + i] = sizes;
    }
}

static struct literal at_real_shape(const struct literal *whole, const struct literal *sizes)
{
    struct literal real = *whole;
    struct dims dims = {.count = (int)sizes->count};
    memcpy(dims.at, sizes->data, literal_bytes(sizes));
    model_call_resize(&real, dims);
    return real;
}

static void compare_output(struct model_run *run, struct comparison *comparison,
                           const struct literal *actual, const struct literal *expected,
                           int64_t step)
{
    run->result.all_agree &=
        (run->result.entry->is_sized ? compare_sized_tensors : compare_tensors)(
            run->arena, comparison, actual, expected, &run->options->tolerance, step);
}

static void compare_with_evaluator(struct model_run *run, const struct model_call *call,
                                   int64_t step)
{
    struct arena *arena = run->arena;
    const struct hlo_entry *entry = run->reference->entries.at[0];
    const struct hlo_graph *graph = entry->graph;
    int inputs = entry->input_names.count, outputs = entry_output_count(entry);
    const struct literal **arguments =
        ARENA_ARRAY(arena, const struct literal *, graph->parameters.count);
    const struct literal **results =
        ARENA_ARRAY(arena, const struct literal *, graph->results.count);
    for (int i = 0; i < graph->parameters.count; i++)
        if (i >= inputs || !entry->input_sizes)
            arguments[i] = i < inputs ? &call->inputs[i] : run->state[i - inputs];
    if (entry->input_sizes)
        pass_sized_inputs(run, call, arguments);
    if (run->window.frames) {
        slide_window(&run->window, &call->inputs[run->window.stream.input]);
        arguments[run->window.stream.input] = run->window.frames;
    }

    progress_report(arena->diag, "running the evaluator", step, run->options->steps);
    int status = hlo_evaluate(graph, arguments, results);
    if (status != 0)
        diag_raise(arena->diag, "the compiled model ran, but the evaluator stopped: %s",
                   tfcc_status_text(status));
    run->state = results + entry->output_names.count;
    for (int i = 0; i < outputs; i++) {
        struct literal expected =
            entry->output_sizes ? at_real_shape(results[i], results[outputs + i]) : *results[i];
        compare_output(run, &run->result.outputs[i].with_evaluator, &call->outputs[i], &expected,
                       step);
    }
}

/* The first step gives the file its shape. */
static void save_step(struct model_run *run, int index, const struct literal *values, int64_t step)
{
    struct literal *saved = run->saved[index];
    struct dims dims =
        run->options->steps ? dims_insert(values->dims, 0, run->options->steps) : values->dims;
    if (step > 0 && !dims_equal(dims, saved->dims))
        diag_raise(run->arena->diag,
                   "'%s' has the shape %s at step %lld, and had %s before, so one file cannot hold "
                   "all the steps; leave out its -o",
                   run->result.outputs[index].tensor->name, dims_text(run->arena, values->dims),
                   (long long)step, dims_text(run->arena, dims_remove(saved->dims, 0)));
    model_call_resize(saved, dims);
    memcpy((char *)saved->data + (size_t)step * literal_bytes(values), values->data,
           literal_bytes(values));
}

/* A file with one step's values is for the last. */
static void take_output(struct model_run *run, int index, const struct literal *values,
                        int64_t step)
{
    struct run_output *output = &run->result.outputs[index];
    const struct tensor_file *file = &run->expected[index];
    output->values = *values;
    if (run->saved[index])
        save_step(run, index, values, step);
    if (!file->path ||
        (file->values->count == dims_product(file->step_dims) && step < run->result.steps - 1))
        return;
    struct literal expected = tensor_file_step(file, step);
    compare_output(run, &output->with_file, values, &expected, step);
}

static void run_steps(struct loaded_model *model)
{
    struct model_run *run = model->context;
    struct run_result *result = &run->result;
    struct model_call call = model_call_new(model, 0);
    if (run->reference)
        start_reference(run, model);
    for (int64_t step = 0; step < result->steps; step++) {
        progress_report(run->arena->diag, "running", step, run->options->steps);
        tensor_files_feed(run->inputs, &result->entry->inputs, step, call.inputs);
        if (result->kernels)
            result->kernels->step = step;
        int status = model_call_invoke(&call);
        if (status != TFCC_OK && run->options->steps)
            run->arena->diag->subject = text_format(run->arena, "step %lld", (long long)step);
        if (status != TFCC_OK)
            refuse_failed_call(run->arena, status, result->has_made_up_inputs);
        for (int i = 0; i < result->entry->outputs.count; i++)
            take_output(run, i, &call.outputs[i], step);
        if (run->reference)
            compare_with_evaluator(run, &call, step);
    }
    result->all_agree &= !result->kernels || !result->kernels->culprit;
}

static void save_outputs(const struct model_run *run)
{
    output_list files = {0};
    for (int i = 0; i < run->result.entry->outputs.count; i++)
        if (run->saved[i])
            VEC_PUSH(run->arena, &files,
                     ((struct output_file){run->result.outputs[i].saved_path,
                                           literal_npy_bytes(run->arena, run->saved[i])}));
    outputs_write(run->arena, files);
}

enum status run_run(struct invocation *invocation)
{
    struct arena *arena = invocation->arena;
    struct options *options = &invocation->options;
    tensor_file_list inputs = tensor_files_read(arena, options->input_files);
    tensor_file_list expected = tensor_files_read(arena, options->expected_files);
    if (options->code.stream.step == 0)
        tensor_files_offer_sizes(arena, inputs, options->steps, &options->import);
    struct compilation compiled = compile_to_loops(arena, options, &invocation->target,
                                                   options->verifies ? KERNEL_CHECK_HOOK : NULL);

    const struct interface_entry *entry = &compiled.interface.entries.at[0];
    struct model_run run = {arena, options,
                            .result = {.entry = entry,
                                       .steps = options->steps ? options->steps : 1,
                                       .has_made_up_inputs = inputs.count < entry->inputs.count,
                                       .all_agree = true}};
    run.inputs = tensor_files_for_inputs(arena, inputs, &compiled.interface, run.result.steps);
    prepare_outputs(&run, expected, output_precisions(compiled.module->entries.at[0]));
    struct loaded_model model = {arena,
                                 &compiled.interface,
                                 options->code.threads,
                                 .context = &run,
                                 .seed = (uint64_t)options->seed,
                                 .draws_seed = !options->seed && !options->verifies};
    if (options->verifies) {
        prepare_verifying(&run, &compiled, &invocation->target);
        kernel_check_attach(run.result.kernels, &model);
    }
    loaded_model_use(&model, emit_object(&compiled), run_steps);

    save_outputs(&run);
    if (options->prints_json)
        answer_print(invocation, run_result_json(arena, options, &run.result));
    else if (!options->quiet || !run.result.all_agree)
        answer_print(invocation, run_result_text(arena, &run.result));
    return run.result.all_agree ? STATUS_DONE : STATUS_FAILED;
}
