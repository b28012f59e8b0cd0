# bench/run builds these itself, for the machine at hand. The tests' build checks that they compile.
add_library(bench_sources OBJECT measure.c peak.c time_model.c)
target_link_libraries(bench_sources PRIVATE tfcc::runtime)
