# Not Zephyr, but what tfcc's module uses of it: the targets app and zephyr_interface, and the
# CONFIG_ variables. The firmware sample plays the application.
cmake_minimum_required(VERSION 3.20)
project(mock_zephyr C)
set(firmware ${CMAKE_CURRENT_SOURCE_DIR}/../../../samples/firmware)

set(board_flags -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard)
add_library(zephyr_interface INTERFACE)
target_compile_options(zephyr_interface INTERFACE
  ${board_flags} $<$<COMPILE_LANGUAGE:ASM>:-xassembler-with-cpp> "SHELL:-imacros limits.h")
add_library(app STATIC ${firmware}/main.c)
target_link_libraries(app PUBLIC zephyr_interface)
add_subdirectory(${MODULE}/zephyr module)

add_executable(zephyr.elf ${firmware}/startup.c)
target_link_libraries(zephyr.elf PRIVATE app m)
target_link_options(zephyr.elf PRIVATE
  ${board_flags} -T${firmware}/board.ld -nostartfiles --specs=nano.specs --specs=rdimon.specs)

target_compile_definitions(app PRIVATE $<$<NOT:$<BOOL:${CONFIG_CPU_CORTEX_M}>>:DIGITS_STACK_BYTES=0>)

tfcc_add_zephyr_model(digits MODEL ${firmware}/../digits/digits.pb OPTIONS --output probabilities)
