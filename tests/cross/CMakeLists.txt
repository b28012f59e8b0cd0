# These tests run code for other machines, and need the tools that scripts/test installs.
set(missing "")
foreach(tool IN ITEMS arm-none-eabi-gcc aarch64-linux-gnu-gcc riscv64-linux-gnu-gcc
                      qemu-system-arm qemu-aarch64 ld.lld-19 clang-19)
  find_program(path_of_${tool} ${tool} NO_CACHE)
  if(NOT path_of_${tool})
    list(APPEND missing ${tool})
  endif()
endforeach()
if(missing)
  message(WARNING "The tests of other machines are left out, for want of: ${missing}")
  return()
endif()

add_executable(test_cross emulation_test.c linking_test.c ../driver/shell.c)
target_link_libraries(test_cross PRIVATE test_harness)
target_compile_definitions(test_cross PRIVATE $<TARGET_PROPERTY:test_driver,COMPILE_DEFINITIONS>)
add_dependencies(test_cross tfcc)
add_test(NAME cross COMMAND test_cross WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
