# These tests use tfcc as a program, and link models that it compiles: these and the samples'.
tfcc_add_model(checked MODEL models/checked.pbtxt)
tfcc_add_model(linear MODEL models/linear.pbtxt OPTIONS --batch 2)
tfcc_add_model(typed MODEL models/typed.pbtxt)

target_link_libraries(test_driver PRIVATE checked curve linear listener typed)
add_dependencies(test_driver fit_curve hear_sweeps read_digit)
target_compile_definitions(test_driver PRIVATE
  TEST_BUILD="${PROJECT_BINARY_DIR}" TEST_CC="${CMAKE_C_COMPILER}" TEST_CMAKE="${CMAKE_COMMAND}"
  TEST_SOURCE="${PROJECT_SOURCE_DIR}" TEST_TFCC="$<TARGET_FILE:tfcc>")
