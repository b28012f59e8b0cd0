/* The flags of tfcompile and saved_model_cli, and the files that their callers expect. */
#include "driver/shell.h"
#include "harness/harness.h"
#include "support/text.h"

/* `tfcompile` and `cli` are the links, with what a model needs. A later flag overrides. */
#define PRELUDE                                                                              \
    "bin=$BUILD/lib/tfcc/bin; keras=$SOURCE/tests/fixtures/saved_models/keras\n"             \
    "tfcompile() { \"$bin/tfcompile\" --graph=\"$MODELS/ledger.pbtxt\" --cpp_class=L "       \
    "--config=\"$MODELS/ledger.config.pbtxt\" \"$@\"; }\n"                                   \
    "cli() { \"$bin/saved_model_cli\" aot_compile_cpu --dir \"$keras\" --output_prefix p/m " \
    "--cpp_class M --batch 1 \"$@\"; }\n"

static const char *run(const char *script)
{
    return shell(text_format(test_arena, PRELUDE "%s", script));
}

TEST(tfcompile_has_its_default_files_and_target)
{
    ck_assert_str_eq(run("tfcompile; LC_ALL=C ls"), "out.h\nout_helper.o\nout_model.o\n");
    test_assert_contains(shell("cat out.h"), "for x86_64-pc-linux (CPU: x86-64)");
    test_assert_contains(shell("nm out_model.o"), " T entry_invoke");
    test_assert_contains(shell("readelf -SW out_helper.o"), ".note.GNU-stack");
}

TEST(tf_librarys_command_line_is_taken)
{
    ck_assert_str_eq(
        run("export XLA_FLAGS='--xla_cpu_enable_fast_math=true "
            "--xla_cpu_fast_math_honor_nans=false '\n"
            "tfcompile --debug_info=absent --entry_point=__xla_a__b --target_cpu= "
            "--target_features= "
            "--out_header=b.h --out_metadata_object=m.o --out_function_object=f.o "
            "--out_session_module=s.pb --out_constant_buffers_object=c.o --mlir_components=None "
            "--xla_cpu_enable_xprof_traceme=false --xla_hlo_profile=false "
            "--gen_program_shape=False "
            "--use_xla_nanort_runtime --sanitize_abilists_dataflow= --gen_name_to_index=1 --\n"
            "LC_ALL=C ls"),
        "b.h\nc.o\nf.o\nm.o\ns.pb\n");
}

/* With each, a part of how LLVM describes the object. An Android library must be relocatable. */
static const char *const bazels_triples[][2] = {
    {"aarch64-none-android", "elf64-littleaarch64"},
    {"armv7-none-android", "R_ARM_REL32"},
    {"i686-none-android", "R_386_GOT"},
    {"arm64-none-ios", "mach-o arm64"},
    {"x86_64-none-darwin", "mach-o 64-bit x86-64"},
    {"x86_64-none-windows", "coff-x86-64"},
};

TEST_EACH(tf_librarys_triples_are_taken, COUNT_OF(bazels_triples))
{
    const char *script = text_format(test_arena, "cli --target_triple=%s; llvm-objdump-19 -r p/*.o",
                                     bazels_triples[_i][0]);
    test_assert_contains(run(script), bazels_triples[_i][1]);
}

TEST(a_configs_shape_stands_above_the_graphs)
{
    shell_write("c", "feed { id { node_name: 'value' } shape { dim { size: 5 } } }\n"
                     "fetch { id { node_name: 'value' } }");
    test_assert_contains(run("tfcompile --graph=\"$MODELS/checked.pbtxt\" --config=c; cat out.h"),
                         "Result 0: float32[5]");
}

TEST(the_fetched_nodes_need_only_the_config)
{
    shell_write("c", "fetch { id { node_name: 'b' } } fetch { id { node_name: 'a' } }\n"
                     "fetch { id { node_name: 'b' output_index: 1 } }");
    ck_assert_str_eq(shell("\"$TFCC\" tfcompile --config=c --dump_fetch_nodes; ls"), "a,bc\n");
}

TEST(saved_model_cli_writes_its_files_in_a_new_folder)
{
    ck_assert_str_eq(run("cli --output_prefix 'a $b/c/m'; LC_ALL=C ls 'a $b/c'"),
                     "m.h\nm.o\nm_constants.o\nm_makefile.inc\nm_metadata.o\n");
    shell_write("Makefile", "include m_makefile.inc\nall:\n\t@printf '%s\\n' $(LIB) $(CXXFLAGS)\n"
                            "\t@ls $(patsubst -I%,%,$(INC))/tensorflow/compiler/tf2xla");
    ck_assert_str_eq(shell("cp a*/c/*.inc .; MAKEFLAGS= make -s"),
                     "-La $b/c\nxla_compiled_cpu_function.h\n");
    test_assert_contains(shell("nm a*/c/m.o"), " T _xla_a_b_c_m_M_invoke");
}

TEST(a_program_copied_alone_still_stands_in)
{
    test_assert_contains(
        run("mkdir -p x/y; bin=x/y; cp \"$TFCC\" x/y/saved_model_cli; cli; cat p/*.inc"),
        "INC = \nLIB = -Lp\n");
}

static const char *const spellings[] = {
    "cli --tag_set=serve --multithreading=F --checkpoint_path= --variables_to_feed '' --target_cpu "
    "''",
    "cli -tag_set serve -multithreading 0 --verbosity -1 --nologtostderr -v=2",
    "cli --checkpoint_path \"$keras/variables/variables\" --signature_def_key serving_default",
    "printf '\\357\\273\\277# flags\\r\\n#\\r --cpp_class=M \\r\\n' >f; cli --cpp_class N "
    "--flagfile f",
    "echo --xla_hlo_profile=0 >f; XLA_FLAGS=f cli",
    "\"$bin/saved_model_cli\" --dir \"$keras\" aot_compile_cpu --output_prefix p/m --cpp_class M "
    "--input x=1,2",
};

TEST_EACH(each_spelling_gives_the_same_header, COUNT_OF(spellings))
{
    run(text_format(test_arena, "cli; mv p q; (%s); cmp p/m.h q/m.h", spellings[_i]));
}

TEST(multithreading_is_on_for_any_other_word)
{
    test_assert_contains(run("cli --multithreading yes; nm p/m.o"), "_invoke_parallel");
}

TEST(the_links_have_help)
{
    test_assert_contains(run("\"$bin/tfcompile\" --help"), "--out_header FILE");
    test_assert_contains(run("\"$bin/saved_model_cli\" -h"), "--tag_set LIST");
}

/* What Bazel's macros run, with echo for tfcc. */
#define FOR_TOOLCHAIN(flags)                                                           \
    "\"$BUILD/lib/tfcc/for_toolchain.sh\" echo '' --target --features clang-19 " flags \
    " --end-of-compiler model.pb"

TEST(bazel_compiles_for_the_c_compilers_target)
{
    ck_assert_str_eq(shell(FOR_TOOLCHAIN("--target=aarch64-linux-gnu")),
                     "--target=aarch64-unknown-linux-gnu --features= --cpu=auto model.pb\n");
    test_assert_contains(shell(FOR_TOOLCHAIN("--target=x86_64-linux-gnu -mno-avx")),
                         " --features= model.pb");
    test_assert_contains(shell(FOR_TOOLCHAIN("--target=x86_64-linux-gnu -march=x86-64-v2")),
                         "+sse3,+ssse3,+sse4.1,+sse4.2 model.pb");
    test_assert_contains(shell_try(FOR_TOOLCHAIN("--target=arm-none-eabi")).err,
                         "cannot tell the target");
}

#define WITH_CONFIG(text) "echo \"" text "\" >c; tfcompile --config=c"
#define FETCH "fetch { id { node_name: 'x' } "

static const struct {
    const char *script;
    int status;
    const char *message;
} refusals[] = {
    {"tfcompile --gen_program_shape", 2, "--gen_program_shape cannot be honoured"},
    {"tfcompile --sanitize_dataflow=true", 2, "--sanitize_dataflow cannot be honoured"},
    {"tfcompile --experimental_quantize", 2, "--experimental_quantize cannot be honoured"},
    {"XLA_FLAGS=--xla_hlo_profile cli", 2, "--xla_hlo_profile cannot be honoured"},
    {"tfcompile --gen_name_to_index=maybe", 2, "takes true or false, but found 'maybe'"},
    {"tfcompile --gen_name_to_index false", 2, "expected only flags, but found 'false'"},
    {"tfcompile --mlir_components=Brige", 2, "takes None or Bridge"},
    {"tfcompile --out_heder=a.h", 2, "did you mean '--out_header'"},
    {"tfcompile --tag_set=serve", 2, "takes no --tag_set"},
    {"tfcompile --entry_point=a-b", 2, "takes a C identifier"},
    {"tfcompile --cpp_class=a::", 2, "'' is no identifier"},
    {"tfcompile --cpp_class=new::Model", 2, "'new' is a keyword"},
    {"tfcompile --target_cpu=pentium9", 2, "unknown CPU"},
    {"\"$bin/tfcompile\" --config=c", 2, "--graph is missing"},
    {"\"$bin/saved_model_cli\" show --all", 2, "has only the command aot_compile_cpu"},
    {"\"$bin/saved_model_cli\"", 2, "no command was given"},
    {"cli --ouput_prefix m", 2, "did you mean '--output_prefix'"},
    {"XLA_FLAGS=absent cli", 2, "XLA_FLAGS: cannot read 'absent'"},
    {"cli --tag_set gpu", 1, "give --tag_set one of 'serve'"},
    {"cli --dir", 2, "--dir needs a value"},
    {"cli --output_prefix p/", 2, "as in 'p/model'"},
    {"echo --flagfile=c >c; cli --flagfile=c", 2, "'c' includes itself"},
    {"cli --variables_to_feed kernl", 1, "variable 'kernl'"},
    {"tfcompile --out_header=out_model.o", 1, "two outputs are named 'out_model.o'"},
    {"tfcompile --out_session_module=absent/s.pb", 1, "cannot write 'absent/s.pb'"},
    {WITH_CONFIG(FETCH "}") " --out_header=./c", 1, "would destroy the input 'c'"},
    {WITH_CONFIG("feed { id { node_name: 'x' } }"), 1, "c: a class needs a fetch"},
    {WITH_CONFIG("fetch {}") " --dump_fetch_nodes", 1, "c: expected fetches"},
    {WITH_CONFIG(FETCH "name: 'a b' }"), 1, "c: the name 'a b' is no C++ identifier"},
    {WITH_CONFIG(FETCH "name: 'a_data' }" FETCH "name: 'a' }"), 1, "'a' and 'a_data'"},
};

TEST_EACH(a_refusal_names_its_cause_and_writes_nothing, COUNT_OF(refusals))
{
    struct outcome outcome = shell_try(text_format(test_arena, PRELUDE "%s", refusals[_i].script));
    test_assert_contains(outcome.err, refusals[_i].message);
    ck_assert_int_eq(outcome.status, refusals[_i].status);
    ck_assert_str_eq(shell("rm -f c; ls"), "");
}
