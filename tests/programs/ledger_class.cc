// Uses every member of the class of driver/models/ledger.pbtxt, as a caller of tfcompile would.
// A wrong answer fails an assertion.
#include "ledger.h"
#include "tensorflow/compiler/tf2xla/xla_compiled_cpu_function.h"

#include <type_traits>

using books::of::Ledger;

static_assert(Ledger::kNumArgs == 5 && Ledger::kNumVariables == 3 && Ledger::kNumResults == 4, "");
static_assert(!std::is_copy_constructible<Ledger>::value, "");
static_assert(std::is_same<decltype(std::declval<Ledger &>().var_w(0)), const float &>::value, "");
static_assert(
    std::is_same<decltype(std::declval<Ledger &>().var_count()), tensorflow::int64 &>::value, "");

static void check_sizes(const Ledger &ledger)
{
    assert(std::max(Ledger::kNumArgs, Ledger::kNumResults) == 5); // binds references to them
    assert(ledger.num_args() == 5 && ledger.num_variables() == 3 && ledger.num_results() == 4);
    assert(Ledger::ArgSize(0) == 96 && ledger.arg_size(1) == 4 && ledger.arg_size(4) == 8);
    assert(ledger.arg0_size() == 96 && ledger.arg0_count() == 24 && ledger.arg_gain_count() == 1);
    assert(ledger.result_y_size() == 96 && ledger.result1_count() == 24 &&
           ledger.var_w_size() == 8);
    assert(!ledger.ProgramShape() && !ledger.hlo_profiling_enabled() && !ledger.profile_counters());
    for (std::size_t i = 0; i < Ledger::kNumArgs; i++)
        assert(reinterpret_cast<std::uintptr_t>(ledger.arg_data(i)) % 64 == 0);
}

static void check_names(const tensorflow::XlaCompiledCpuFunction &ledger)
{
    assert(ledger.HasNameIndices());
    assert(ledger.LookupArgIndex("gain") == 1 && ledger.LookupResultIndex("y") == 0);
    assert(ledger.LookupVariableIndex("total") == 2 && ledger.LookupVariableIndex("w") == 3);
    assert(ledger.LookupArgIndex("") == -1 && ledger.LookupArgIndex("x") == -1);
    assert(ledger.LookupArgIndex("w") == -1 && ledger.LookupVariableIndex("gain") == -1);
    assert(std::string(ledger.GetArgName(0)).empty() &&
           std::string(ledger.GetArgName(1)) == "gain");
    assert(std::string(ledger.GetVariableName(1)) == "w" &&
           std::string(ledger.GetResultName(0)) == "y");
    assert(!ledger.GetArgName(-1) && !ledger.GetArgName(5) && !ledger.GetVariableName(3));
}

static void run_with_own_buffers(Ledger &ledger)
{
    alignas(64) static const float weight[] = {2, 3};
    ledger.set_var_w_data(weight);
    std::fill_n(ledger.arg0_data(), 24, 1.0f);
    std::fill_n(ledger.var_total_data(), 24, 100.0f);
    ledger.arg0(2, 1, 1) = 5;
    ledger.arg_gain() = 10;
    ledger.var_count() = 7;
    assert(ledger.arg0_data()[19] == 5 && ledger.arg1() == 10);

    assert(ledger.Run() && ledger.Run() && ledger.error_msg().empty());
    const Ledger &seen = ledger;
    assert(seen.result_y(0, 0, 0) == 1040 && seen.result0(2, 1, 1) == 1300);
    assert(seen.result1_data()[19] == 15 && seen.arg0(2, 1, 1) == 5);
    assert(seen.var_total(2, 1, 1) == 130 && seen.var_count() == 9 && seen.var_w(1) == 3);
    assert(seen.results()[0] == seen.result_y_data() &&
           seen.result_data(2) == seen.var_total_data());
    assert(seen.result_data(3) == seen.var_count_data());
}

static void run_with_borrowed_buffers()
{
    alignas(64) float x[3][4][2] = {{{1, 2}}};
    alignas(64) float total[24] = {50, 60};
    alignas(64) float weight[] = {-1, 4};
    alignas(64) float gain = 2;
    alignas(64) tensorflow::int64 count = -5;
    Ledger ledger(Ledger::AllocMode::RESULTS_PROFILES_AND_TEMPS_ONLY);
    assert(!ledger.arg0_data() && !ledger.var_total_data());
    ledger.set_arg0_data(&x);
    ledger.set_arg_gain_data(&gain);
    ledger.set_var_total_data(total);
    ledger.set_arg_data(3, weight);
    ledger.set_var_count_data(&count);
    ledger.set_thread_pool(static_cast<const Eigen::ThreadPoolDevice *>(nullptr));

    assert(ledger.Run() && total[0] == 49 && total[1] == 68 && count == -4);
    total[0] = 0;
    weight[1] = 1;
    assert(ledger.Run() && ledger.result_y(0, 0, 0) == -2 && ledger.result_y(0, 0, 1) == 140);
    assert(ledger.result_data(2) == total && x[0][0][1] == 2);
}

int main()
{
    Ledger first, second;
    check_sizes(first);
    check_names(first);
    run_with_own_buffers(first);
    run_with_borrowed_buffers();
    run_with_own_buffers(second);

    tensorflow::XlaCompiledCpuFunction plain(Ledger::StaticData());
    plain.set_thread_pool(nullptr);
    check_names(plain);
}
