#include "driver/options/option_table.h"

#include "driver/options/drop_in_values.h"

#include <string.h>

/* Where a value goes. STORE takes the reader that suits the field's type. */
#define STORE_BY(reader, field) .offset = offsetof(struct options, field), .read = (reader)
#define STORE(field)                                \
    STORE_BY(_Generic(((struct options *)0)->field, \
                 bool: read_switch,                 \
                 const char *: read_text,           \
                 string_list: read_list,            \
                 int64_t: read_count),              \
             field)

/* The commands that read a model, and those of them that generate code for it. */
#define GENERATORS "compile run bench profile"
#define READERS GENERATORS " inspect"

const char *const option_group_titles[GROUP_COUNT] = {
    [GROUP_MODEL] = "What to compile",
    [GROUP_OUTPUT] = "What to write",
    [GROUP_QUANTIZING] = "How to quantize it",
    [GROUP_RUNNING] = "How to run it",
    [GROUP_MACHINE] = ("For which machine, in LLVM's names. Default: this one, with all that its "
                       "CPU has"),
    [GROUP_DROP_IN] = "The flags of TensorFlow's compilers",
    [GROUP_DROP_IN_EXTRA] = "Flags that tfcc adds to those",
    [GROUP_IGNORED] = "Flags that have no effect",
    [GROUP_REFUSED] = "Flags that are refused, unless they are off",
    [GROUP_INFORMATION] = "Information",
};

/* Takes only "false" and its kin, or "". */
static void refuse_unless_off(struct arena *arena, const char *option, const char *text,
                              void *field)
{
    (void)field;
    for (const struct option_row *row = option_rows; row < option_rows + option_row_count; row++)
        if (strcmp(row->name, option) == 0 && *text && !is_one_of(arena, "false 0", text))
            diag_raise(arena->diag, "%s cannot be honoured: %s", option, row->help);
}

const struct option_row option_rows[] = {
    {"--input", "NAME[=D0,D1,...]", GROUP_MODEL, READERS,
     "an input, and its shape if the model leaves it open; repeatable. Default: the placeholders "
     "that the outputs need",
     STORE(import.inputs)},
    {"--output", "NAME", GROUP_MODEL, READERS,
     "an output; repeatable. Default: the nodes that nothing uses. Either NAME may be any inner "
     "tensor, and may end in :INDEX",
     STORE(import.outputs)},
    {"--config", "FILE", GROUP_MODEL, READERS,
     "inputs, outputs and variables, as a tfcompile tf2xla.Config", STORE(import.config_path),
     .kind = VALUE_FILE},
    {"--set", "NAME=VALUE", GROUP_MODEL, READERS, "pin a scalar input and fold it away; repeatable",
     STORE(import.pins)},
    {"--dim", "NAME=N|LO..HI", GROUP_MODEL, READERS,
     "fix a size that --input names, as in x=1,length,3, or leave it to run time within those "
     "bounds; repeatable",
     STORE(import.dims)},
    {"--max-dim", "[NODE=]N", GROUP_MODEL, READERS,
     "the most for each size that the data decides and nothing in the graph bounds, or for the "
     "result of that node; repeatable",
     STORE(import.max_dims)},
    {"--batch", "N[,N...]", GROUP_MODEL, READERS,
     "the size of each unknown leading dimension. A list, such as 1,8,64, adds an entry point for "
     "any count. Default: 1",
     STORE_BY(read_counts, code.batch_sizes)},
    {"--stream", "[INPUT:]AXIS=STEP", GROUP_MODEL, GENERATORS,
     "that input, by default the first, takes only the newest STEP frames along AXIS, and each run "
     "answers for the latest whole window",
     STORE_BY(read_stream, code.stream)},
    {"--signature", "KEY", GROUP_MODEL, READERS,
     "a SavedModel's signature; repeatable. Default: serving_default", STORE(import.signatures)},
    {"--tags", "LIST", GROUP_MODEL, READERS,
     "which graph of a SavedModel that has several. Default: serve", STORE(import.tags)},
    {"--checkpoint", "PREFIX", GROUP_MODEL, READERS,
     "the values of the variables of a GraphDef that is not frozen", STORE(import.checkpoint_path),
     .kind = VALUE_FILE},

    {"-o", "OUT.o", GROUP_OUTPUT, "compile",
     "the object, or as OUT.a or OUT.so a library; the header goes beside it",
     STORE(output.object_path), .kind = VALUE_FILE},
    {"--report", "FILE.html", GROUP_OUTPUT, "compile",
     "also write a page that shows the graph, each kernel's cost and the arena; or, as FILE.json, "
     "its data",
     STORE(output.report_path), .kind = VALUE_FILE},
    {"--json", NULL, GROUP_OUTPUT, READERS,
     "print the summary or the answer as JSON, on standard output", STORE(prints_json)},
    {"--depfile", "FILE", GROUP_OUTPUT, "compile",
     "also write a rule for Make or Ninja that lists every file that was read",
     STORE(output.depfile_path), .kind = VALUE_FILE},
    {"--name", "SYMBOL", GROUP_OUTPUT, GENERATORS,
     "the prefix of every symbol and macro. Default: the stem of OUT", STORE(code.name)},
    {"-O", "LEVEL", GROUP_OUTPUT, GENERATORS, "the fastest code (the default), or the smallest",
     STORE_BY(read_level, code.small_code), .choices = "2 s", .label = "-O2, -Os"},
    {"--threads", "N", GROUP_OUTPUT, "compile",
     "add NAME_invoke_parallel, with kernels split for up to N threads",
     STORE_BY(read_threads, code.threads)},
    {"--profile", NULL, GROUP_OUTPUT, "compile",
     "count and time each kernel's calls, by a clock that the program defines",
     STORE(code.counts_kernels)},
    {"--io-in-arena", NULL, GROUP_OUTPUT, "compile",
     "keep the inputs and outputs in the arena, and reuse their memory", STORE(code.io_in_arena)},
    {"--separate-scratch", NULL, GROUP_OUTPUT, "compile",
     "add NAME_run_with_scratch, which takes the state and the rest of the arena apart, so that "
     "models can share the rest",
     STORE(code.separates_scratch)},
    {"--slice", "N", GROUP_OUTPUT, "compile run bench",
     "add NAME_run_slice, which returns after about N instructions at most, and goes on from there "
     "in its next call",
     STORE(code.slice_work)},
    {"--self-test", NULL, GROUP_OUTPUT, "compile",
     "add NAME_self_test, which checks the weights and one known answer on the device",
     STORE(code.tests_itself)},
    {"--weights-section", "NAME", GROUP_OUTPUT, GENERATORS,
     "put the weights in that section, as for external flash", STORE(code.weights_section)},
    {"--quiet", NULL, GROUP_OUTPUT, READERS,
     "show no progress, and print no summary of tensors, memory and assumptions", STORE(quiet)},
    {"--blis", NULL, GROUP_OUTPUT, "compile",
     "hand large matrix products to BLIS; link by --print-libs --blis", STORE(code.uses_blis)},
    {"--emit", "c", GROUP_OUTPUT, "compile",
     "write portable C99, as -o OUT.c. Default: --emit object", STORE_BY(read_form, code.emits_c),
     .choices = "object c", .implied = "object"},
    {"--inline-weights", NULL, GROUP_OUTPUT, "compile",
     "with --emit c, keep large weights in OUT.c too. Default: it includes them from "
     "OUT.weights.inc",
     STORE(code.inlines_weights)},
    {"--ram-limit", "SIZE", GROUP_OUTPUT, GENERATORS,
     "the fastest code whose arena fits, as in 65536, 64K or 1.5MiB",
     STORE_BY(read_size, code.ram_limit)},
    {"--dump", "DIR", GROUP_OUTPUT, GENERATORS,
     "also write the graph after each pass, the loop IR and the LLVM IR", STORE(dump_folder),
     .kind = VALUE_FOLDER},

    {"--quantize", "MODE", GROUP_QUANTIZING, GENERATORS,
     "int8 or int16, for integers from end to end; or, with no data, bf16 (products of bfloat16), "
     "weights (stored as int8), fp16 (stored as float16) or dynamic (int8 products, with ranges "
     "taken at run time)",
     STORE_BY(read_quantize_mode, quantize.mode),
     .choices = "int8 int16 bf16 weights fp16 dynamic"},
    {"--calibration", "[NAME=]FILE.npy", GROUP_QUANTIZING, GENERATORS,
     "typical samples, stacked on a new first axis; once for each input. They give int8 and int16 "
     "their "
     "ranges, and any mode its measured error",
     STORE(quantize.calibration_files), .kind = VALUE_FILE},
    {"--save-ranges", "FILE", GROUP_QUANTIZING, "compile",
     "also write the ranges that calibration found", STORE(quantize.saved_ranges_path),
     .kind = VALUE_FILE},
    {"--ranges", "FILE", GROUP_QUANTIZING, GENERATORS,
     "take the ranges from that file, and need no samples", STORE(quantize.ranges_path),
     .kind = VALUE_FILE},
    {"--quantize-io", NULL, GROUP_QUANTIZING, GENERATORS,
     "make the float inputs and outputs integers too; the header has their scales and zero points",
     STORE(quantize.quantizes_io)},
    {"--keep-float", "PATTERN", GROUP_QUANTIZING, GENERATORS,
     "leave a node, a scope, or those that match a pattern such as 'dense*', in float; repeatable",
     STORE(quantize.kept)},
    {"--min-snr", "DB|off", GROUP_QUANTIZING, GENERATORS,
     "refuse the model if an output's ratio of signal to error, on the samples, is less than this. "
     "Default: 10",
     STORE_BY(read_decibels, quantize.least_snr), .choices = "off"},

    {"-o", "[NAME=]FILE.npy", GROUP_RUNNING, "run",
     "save an output; repeatable. Or a folder, for all of them", STORE(saved_files),
     .kind = VALUE_FILE},
    {"--expect", "[NAME=]FILE.npy", GROUP_RUNNING, "run", "what an output should be; repeatable",
     STORE(expected_files), .kind = VALUE_FILE},
    {"--verify", NULL, GROUP_RUNNING, "run",
     "compare each kernel, and the outputs, with the reference evaluator", STORE(verifies)},
    {"--rtol", "X", GROUP_RUNNING, "run",
     "the error allowed, as a share of the expected element. Default for float32: 1e-3",
     STORE_BY(read_amount, tolerance.relative)},
    {"--atol", "X", GROUP_RUNNING, "run",
     "the error allowed on top of that. Default for float32: 1e-4 of the largest element",
     STORE_BY(read_amount, tolerance.absolute)},
    {"--steps", "N", GROUP_RUNNING, "run",
     "run N times, and keep the state. A file may have a first axis for the steps", STORE(steps)},
    {"--seed", "N", GROUP_RUNNING, "run",
     "the seed, from 1 up, of the random ops that have none. Default: a new one each time, but a "
     "fixed one with --verify",
     STORE(seed)},
    {"--seconds", "X", GROUP_RUNNING, "bench profile", "how long to measure. Default: 1",
     STORE_BY(read_amount, seconds)},
    {"--runs", "N", GROUP_RUNNING, "bench", "how many runs to time, in place of --seconds",
     STORE(samples)},
    {"--threads", "N", GROUP_RUNNING, "run bench", "split large kernels over a pool of N threads",
     STORE_BY(read_threads, code.threads)},

    {"--target", "TRIPLE", GROUP_MACHINE, "compile",
     "the architecture and system; alone, their baseline CPU", STORE(machine.triple),
     .choices =
         "x86_64-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf riscv64-linux-gnu "
         "aarch64-linux-android arm64-apple-macos x86_64-windows-msvc wasm32-unknown-unknown"},
    {"--cpu", "CPU[,CPU...]", GROUP_MACHINE, GENERATORS,
     "such as x86-64-v3, znver4, cortex-m4 or native. A microcontroller's core needs no --target. "
     "With a list, the model's init picks the best that the machine has; auto is the usual "
     "list for the target",
     STORE(machine.cpu),
     .choices = "native auto x86-64-v2 x86-64-v3 x86-64-v4 cortex-m0 cortex-m3 cortex-m4 cortex-m7 "
                "cortex-m33 cortex-m55 cortex-m85"},
    {"--no-cpu-check", NULL, GROUP_MACHINE, GENERATORS,
     "the model's init does not ask what the CPU has, as where that is forbidden",
     STORE(code.skips_cpu_check)},
    {"--features", "LIST", GROUP_MACHINE, GENERATORS,
     "changes to the CPU's features, such as +fma,-avx512f", STORE(machine.features),
     .may_be_empty = true},
    {"--float-abi", "ABI", GROUP_MACHINE, GENERATORS,
     "soft, softfp or hard, as GCC's. Default: the triple's", STORE(machine.float_abi),
     .choices = "soft softfp hard"},
    {"--fpu", "NAME", GROUP_MACHINE, GENERATORS,
     "as GCC's, such as fpv5-d16, neon or none. Default: the core's", STORE(machine.fpu)},

#include "driver/options/drop_in_flags.def"

    {"--print-cflags", NULL, GROUP_INFORMATION, "compile",
     "the C flags that find the runtime's header, tfcc_rt.h", STORE(print_cflags)},
    {"--print-libs", NULL, GROUP_INFORMATION, "compile",
     "the linker flags for the runtime's library", STORE(print_libs)},
    {"--version", NULL, GROUP_INFORMATION, "compile tfcompile aot_compile_cpu",
     "the versions of tfcc and of its LLVM", STORE(version)},
    {"--help", NULL, GROUP_INFORMATION, NULL, "this text", STORE(help), .letter = "-h"},
};

const int option_row_count = (int)COUNT_OF(option_rows);

static bool lists_command(const struct option_row *row, const char *name)
{
    for (const char *word = row->commands; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        if (length == strlen(name) && strncmp(word, name, length) == 0)
            return true;
        word += length;
    }
    return false;
}

bool option_is_for(const struct option_row *row, const struct command *command)
{
    return !row->commands || lists_command(row, command->name) ||
           (command->takes_options_of && row->group != GROUP_INFORMATION &&
            lists_command(row, command->takes_options_of));
}

bool option_repeats(const struct option_row *row)
{
    return row->read == read_list;
}
