# These tests use tfcc as a program, and link models that it compiles.
tfcc_add_model(checked MODEL models/checked.pbtxt)
tfcc_add_model(counter MODEL models/counter.pbtxt OPTIONS --output total)
tfcc_add_model(linear MODEL models/linear.pbtxt OPTIONS --batch 2)
tfcc_add_model(typed MODEL models/typed.pbtxt)
tfcc_add_model(trainable MODEL ${PROJECT_SOURCE_DIR}/samples/train/saved_model
               OPTIONS --signature predict --signature train)

target_link_libraries(test_driver PRIVATE checked counter linear trainable typed)
add_dependencies(test_driver fit_curve hear_sweeps read_digit)
target_compile_definitions(test_driver PRIVATE
  TEST_BUILD="${PROJECT_BINARY_DIR}" TEST_CC="${CMAKE_C_COMPILER}" TEST_CMAKE="${CMAKE_COMMAND}"
  TEST_SOURCE="${PROJECT_SOURCE_DIR}" TEST_TFCC="$<TARGET_FILE:tfcc>")
