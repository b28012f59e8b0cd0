find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

# What the tests share, and their main function.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.c)
add_library(test_harness STATIC ${harness_sources})
target_include_directories(test_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_harness PRIVATE
  _DEFAULT_SOURCE TEST_SCRATCH="${CMAKE_CURRENT_BINARY_DIR}/scratch")
target_link_libraries(test_harness PUBLIC tfcc_frontend PkgConfig::CHECK)

# A program for each layer, of every C file in its folder.
function(add_layer_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE test_harness ${ARGN})
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

add_layer_test(support tfcc_support)
add_layer_test(hlo tfcc_hlo)
add_layer_test(backend tfcc_backend)
add_layer_test(lower tfcc_backend)
add_layer_test(passes tfcc_passes)
add_layer_test(quantize tfcc_quantize tfcc_backend)
target_sources(test_quantize PRIVATE lower/compiled.c)
add_layer_test(frontend tfcc_frontend)
add_layer_test(runtime tfcc_rt)
add_subdirectory(runtime)
add_layer_test(driver tfcc_driver)
add_subdirectory(driver)
add_subdirectory(random)
add_subdirectory(accuracy)
add_subdirectory(cross)
add_subdirectory(browser)
add_subdirectory(builds)
add_subdirectory(design)

# Only clang links the fuzzers, but every build of the tests shows that they still compile.
file(GLOB fuzzer_sources CONFIGURE_DEPENDS fuzz/*.c)
add_library(fuzzer_objects OBJECT ${fuzzer_sources})
target_include_directories(fuzzer_objects PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(fuzzer_objects PRIVATE TESTS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(fuzzer_objects PRIVATE tfcc_frontend)
