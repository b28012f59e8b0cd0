# A libFuzzer program for each NAME_fuzzer.c. None links LLVM.
add_library(fuzz_harness STATIC fuzzer.c message_mutator.c)
target_include_directories(fuzz_harness PUBLIC ..)
target_compile_definitions(fuzz_harness PUBLIC TESTS="${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(fuzz_harness PUBLIC tfcc_frontend)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_harness -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()
