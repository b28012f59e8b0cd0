# These tests read the project's own sources and tables.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_design ${sources} ../driver/shell.c)
target_link_libraries(test_design PRIVATE test_harness tfcc_driver)
target_compile_definitions(test_design PRIVATE $<TARGET_PROPERTY:test_driver,COMPILE_DEFINITIONS>)
add_dependencies(test_design tfcc)
add_test(NAME design COMMAND test_design WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)
