# The errors of the math functions. function_errors.c says how to measure them in full.
add_executable(function_errors function_errors.c references.c ../lower/compiled.c)
target_link_libraries(function_errors PRIVATE test_harness tfcc_backend)
set_source_files_properties(function_errors.c PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-fno-trapping-math")
# -ffast-math brings in glibc's vector functions.
set_source_files_properties(references.c PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffast-math")
add_test(NAME function_errors COMMAND function_errors 1021)
