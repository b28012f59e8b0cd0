# These tests use an install from other projects, with the tools that scripts/test installs. A test
# whose tool is missing fails.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_builds ${sources} ../driver/shell.c)
target_link_libraries(test_builds PRIVATE test_harness)
target_compile_definitions(test_builds PRIVATE $<TARGET_PROPERTY:test_driver,COMPILE_DEFINITIONS>)
add_dependencies(test_builds tfcc)
if(TARGET tfcc_blis)
  add_dependencies(test_builds tfcc_blis)
endif()
add_test(NAME builds COMMAND test_builds WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/..)
