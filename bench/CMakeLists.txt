# The scripts build these themselves, for the machine at hand. The tests' build checks that they compile.
add_library(bench_sources OBJECT check_answer.c measure.c peak.c time_model.c)
target_link_libraries(bench_sources PRIVATE tfcc::runtime)
