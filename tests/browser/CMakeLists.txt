# These tests open --report's page in a headless browser, which .ci/run installs.
find_program(chromium NAMES chromium google-chrome NO_CACHE)
if(NOT chromium)
  message(STATUS "The tests of the report's page are left out, for want of chromium")
  return()
endif()

add_executable(test_browser page_test.c ../driver/shell.c)
target_link_libraries(test_browser PRIVATE test_harness)
target_compile_definitions(test_browser PRIVATE
  $<TARGET_PROPERTY:test_driver,COMPILE_DEFINITIONS> TEST_CHROMIUM="${chromium}")
add_dependencies(test_browser tfcc)
add_test(NAME browser COMMAND test_browser WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
