if(TFCC_SANITIZE) # ThreadSanitizer excludes the others
  return()
endif()

# The pool's tests again, under ThreadSanitizer, which cannot be mixed with another sanitizer.
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  set(runtime ${PROJECT_SOURCE_DIR}/runtime)
  add_executable(test_races pool_test.c ${runtime}/parallel.c ${runtime}/pool.c)
  target_include_directories(test_races PRIVATE ${runtime})
  target_compile_options(test_races PRIVATE -fsanitize=thread)
  target_link_libraries(test_races PRIVATE test_harness -fsanitize=thread)
  # ThreadSanitizer needs a fixed map of addresses, which newer Linux kernels randomize too widely.
  execute_process(COMMAND setarch --addr-no-randomize true RESULT_VARIABLE refused ERROR_QUIET)
  if(NOT refused)
    set(launcher setarch --addr-no-randomize)
  endif()
  add_test(NAME races COMMAND ${launcher} $<TARGET_FILE:test_races>)
  set_tests_properties(races PROPERTIES ENVIRONMENT TSAN_OPTIONS=halt_on_error=1)
endif()
