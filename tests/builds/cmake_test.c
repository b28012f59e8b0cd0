/* tfcc_add_model: what makes it compile again, and cross builds. */
#include "builds/prefix.h"
#include "driver/shell.h"
#include "harness/harness.h"
#include "harness/tools.h"
#include "support/text.h"

#include <string.h>

#define PROJECT "cmake_minimum_required(VERSION 3.16)\nproject(app C)\n"
#define BARE_ARM                                                        \
    "-DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=arm-none-eabi-gcc " \
    "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY "

static const char *const generators[] = {"Unix Makefiles", "Ninja"};

TEST_EACH(a_change_to_any_input_compiles_its_model_again, COUNT_OF(generators))
{
    if (strcmp(generators[_i], "Ninja") == 0)
        test_needs("ninja");
    shell_write(
        "CMakeLists.txt", PROJECT
        "find_package(tfcc REQUIRED)\n"
        "tfcc_add_model(saved MODEL \"my model\")\n"
        "tfcc_add_model(graph MODEL lr=1/whole.pb OPTIONS --checkpoint lr=1)\n"
        "add_custom_command(OUTPUT made.config COMMAND cp ${CMAKE_SOURCE_DIR}/y made.config\n"
        "                   DEPENDS y)\n"
        "tfcc_add_model(made MODEL $ENV{MODELS}/linear.pbtxt DEPENDS made.config\n"
        "               OPTIONS --config ${CMAKE_BINARY_DIR}/made.config --set gain=1)\n");
    shell_write("y", "feed { id { node_name: 'x' } } fetch { id { node_name: 'y' } }");
    const char *script = text_format(
        test_arena,
        WITH_PREFIX "saved=$SOURCE/tests/fixtures/saved_models\n"
                    "cp -r \"$saved/keras\" 'my model'; cp -r \"$saved/unfrozen\" lr=1\n"
                    "\"$CMAKE\" -B out -G '%s' >log\n"
                    "build() {\n"
                    "  \"$CMAKE\" --build out >log\n"
                    "  echo $(sed -n 's/.*Compiling the model //p' log | sort).\n"
                    "}\n"
                    "build; build; touch my*/variables/*data*; build; touch lr=1/*data* y; build\n"
                    "for file in lr=1/model*; do mv $file lr=1/next-${file#*-}; done\n"
                    "echo 'model_checkpoint_path: \"next-7\"' >lr=1/checkpoint; build\n"
                    "build; touch lr=1/next-7.index; build",
        generators[_i]);
    ck_assert_str_eq(shell(script),
                     "graph made saved.\n.\nsaved.\ngraph made.\ngraph.\n.\ngraph.\n");
}

static const char threaded_app[] =
    "#include \"net.h\"\n#include <stdio.h>\n"
    "int main(void)\n{\n"
    "    static net_arena arena;\n"
    "    float x[] = {1, 1, 1}, y[2];\n"
    "    int status = net_init(&arena) | net_invoke_parallel(tfcc_pool_create(2), &arena,\n"
    "                                                        (const void *[]){x}, (void *[]){y});\n"
    "    printf(\"%s %g\", tfcc_status_text(status), y[0]);\n}\n";

static const char *const ways_in[] = {
    "find_package(tfcc REQUIRED)\nfind_package(tfcc REQUIRED)",
    "add_subdirectory($ENV{SOURCE} tfcc)",
};

TEST_EACH(a_cross_build_runs_the_hosts_tfcc_and_builds_the_runtime, COUNT_OF(ways_in))
{
    test_needs("aarch64-linux-gnu-gcc");
    shell_write("app.c", threaded_app);
    shell_write("CMakeLists.txt",
                text_format(test_arena,
                            PROJECT "%s\ntfcc_add_model(net MODEL $ENV{MODELS}/linear.pbtxt\n"
                                    "               OPTIONS --set gain=2 --threads 2)\n"
                                    "add_executable(app app.c)\n"
                                    "target_link_libraries(app PRIVATE net -static)\n",
                            ways_in[_i]));
    shell_write("arm64.cmake", "set(CMAKE_SYSTEM_NAME Linux)\n"
                               "set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)\n"
                               "add_compile_options(-Wall -Werror -mcpu=cortex-a76)\n");
    const char *out = shell(WITH_PREFIX "\"$CMAKE\" -B out --toolchain \"$PWD/arm64.cmake\" >log\n"
                                        "\"$CMAKE\" --build out --verbose; qemu-aarch64 out/app");
    test_assert_contains(out, "--target aarch64-linux-gnu --features +dotprod");
    test_assert_contains(out, "success 18");
}

#ifdef __x86_64__
static const struct {
    const char *flags, *models_that_choose;
} cpu_flags[] = {{"-O1", "plain\n"}, {"-march=x86-64", ""}, {"-mno-avx", ""}};

TEST_EACH(the_cpu_is_chosen_at_run_time_unless_one_is_named, COUNT_OF(cpu_flags))
{
    shell_write("CMakeLists.txt", PROJECT "include($ENV{SOURCE}/cmake/tfcc_add_model.cmake)\n"
                                          "set(model MODEL $ENV{MODELS}/linear.pbtxt OPTIONS)\n"
                                          "tfcc_add_model(plain ${model} --batch 1,4)\n"
                                          "tfcc_add_model(cpu ${model} --cpu=x86-64-v2)\n"
                                          "tfcc_add_model(features ${model} --features +avx2)\n"
                                          "tfcc_add_model(inside ${model} --io-in-arena)\n");
    ck_assert_str_eq(
        shell(text_format(test_arena,
                          "\"$CMAKE\" -B out -DTFCC_EXECUTABLE=\"$TFCC\" -DCMAKE_C_FLAGS=%s >log\n"
                          "\"$CMAKE\" --build out >log\n"
                          "sed -n 's/.*\\*\\(.*\\)_cpu(.*/\\1/p' out/tfcc_models/*/*.h",
                          cpu_flags[_i].flags)),
        cpu_flags[_i].models_that_choose);
}
#endif

TEST(a_cross_build_with_no_tfcc_says_what_to_set)
{
    shell_write("CMakeLists.txt", PROJECT "add_subdirectory($ENV{SOURCE} tfcc)\n"
                                          "tfcc_add_model(m MODEL m.pb OPTIONS --cpu cortex-m4)\n");
    struct outcome outcome = shell_try("\"$CMAKE\" -B out -DTFCC_EXECUTABLE=absent " BARE_ARM);
    ck_assert_int_ne(outcome.status, 0);
    test_assert_contains(outcome.err, "TFCC_EXECUTABLE");
}

TEST(an_install_is_found_through_a_link_and_its_c_joins_a_shared_library)
{
    shell_write("app.c", threaded_app);
    shell_write("CMakeLists.txt",
                PROJECT "find_package(tfcc REQUIRED)\n"
                        "tfcc_add_model(net MODEL $ENV{MODELS}/linear.pbtxt\n"
                        "               OPTIONS --set gain=2 --threads 2 --emit c)\n"
                        "add_library(app SHARED app.c)\n"
                        "target_link_libraries(app PRIVATE net)\n");
    ck_assert_str_eq(
        shell(WITH_PREFIX
              "ln -s prefix/lib* .\n"
              "\"$CMAKE\" -B out -DCMAKE_C_FLAGS=-fno-pie -DCMAKE_EXE_LINKER_FLAGS=-no-pie "
              "-DCMAKE_PREFIX_PATH=\"$PWD\" >log\n"
              "\"$CMAKE\" --build out >log; \"$CC\" out/libapp.so; LD_LIBRARY_PATH=out ./a.out"),
        "success 18");
}

TEST(a_project_of_cxx_alone_is_told_to_enable_c)
{
    shell_write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(app CXX)\n"
                                  "find_package(tfcc REQUIRED)\n"
                                  "tfcc_add_model(m MODEL m.pb OPTIONS --emit c)\n");
    struct outcome outcome = shell_try(WITH_PREFIX "\"$CMAKE\" -B out");
    ck_assert_int_ne(outcome.status, 0);
    test_assert_contains(outcome.err, "has C to compile");
}

static const struct {
    const char *module, *is_cortex_m, *command;
} boards[] = {
    {"$PWD/prefix/share/tfcc", "y", "--cpu cortex-m4 --float-abi hard --features -mve,+dsp"},
    {"$SOURCE", "", "--emit c"},
};

TEST_EACH(the_zephyr_module_works_in_a_mock_of_zephyr, COUNT_OF(boards))
{
    const char *out = shell(text_format(
        test_arena,
        WITH_PREFIX "\"$CMAKE\" -S \"$SOURCE/tests/builds/zephyr\" -B out " BARE_ARM
                    "-DMODULE=\"%s\" -DCONFIG_CPU_CORTEX_M=%s\n\"$CMAKE\" --build out --verbose\n"
                    "qemu-system-arm -M mps2-an386 -display none -serial none -monitor none "
                    "-semihosting -kernel out/zephyr.elf 2>&1",
        boards[_i].module, boards[_i].is_cortex_m));
    test_assert_contains(out, boards[_i].command);
    test_assert_contains(out, "Shown 3, it reads 3 (100%)");
}
