# A project of its own, since it is built by a cross compiler. `run` builds and runs it.
cmake_minimum_required(VERSION 3.21)
project(firmware C)

# With tfcc installed, this is find_package(tfcc REQUIRED).
include(../../cmake/tfcc_add_model.cmake)

# The core and the float ABI come from the toolchain file's flags.
tfcc_add_model(digits MODEL ../digits/digits.pb
  OPTIONS --output probabilities --weights-section .weights)

add_executable(firmware main.c startup.c)
target_link_libraries(firmware PRIVATE digits)
target_link_options(firmware PRIVATE
  -T${CMAKE_CURRENT_SOURCE_DIR}/board.ld -nostartfiles --specs=nano.specs --specs=rdimon.specs
  -Wl,--gc-sections,--print-memory-usage)
set_target_properties(firmware PROPERTIES
  SUFFIX .elf LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/board.ld)

# The same model in integers from end to end. This program needs no float routine.
tfcc_add_model(digits8 MODEL ../digits/digits.pb
  OPTIONS --output probabilities --quantize int8 --quantize-io --io-in-arena
          --calibration ${CMAKE_CURRENT_SOURCE_DIR}/../digits/calibration.npy)
add_executable(firmware_int8 int8.c startup.c)
target_link_libraries(firmware_int8 PRIVATE digits8)
target_link_options(firmware_int8 PRIVATE $<TARGET_PROPERTY:firmware,LINK_OPTIONS>)
set_target_properties(firmware_int8 PROPERTIES SUFFIX .elf)

# The same model as TensorFlow Lite's converter quantized it. The file needs no options.
tfcc_add_model(lite MODEL tflite/digits.tflite)
add_executable(firmware_tflite tflite/main.c startup.c)
target_link_libraries(firmware_tflite PRIVATE lite)
target_link_options(firmware_tflite PRIVATE $<TARGET_PROPERTY:firmware,LINK_OPTIONS>)
set_target_properties(firmware_tflite PROPERTIES SUFFIX .elf)

# An always-on word spotter. Its model takes a second of sound, and is compiled to take 40 ms.
set(spotter ${CMAKE_CURRENT_SOURCE_DIR}/spotter)
tfcc_add_model(spotter MODEL spotter/spotter.pb
  OPTIONS --output words --stream 1=320 --weights-section .weights
          --quantize int8 --keep-float features --ranges ${spotter}/spotter.ranges)
add_executable(firmware_spotter spotter/main.c startup.c)
target_link_libraries(firmware_spotter PRIVATE spotter)
target_link_options(firmware_spotter PRIVATE $<TARGET_PROPERTY:firmware,LINK_OPTIONS>)
set_target_properties(firmware_spotter PROPERTIES SUFFIX .elf)
set_source_files_properties(spotter/main.c PROPERTIES
  COMPILE_OPTIONS -Wa,-I${spotter} OBJECT_DEPENDS ${spotter}/clip.wav)

# The digits model with counters, in a program that prints where the time goes.
if(PROFILE)
  tfcc_add_model(timed MODEL ../digits/digits.pb OPTIONS --output probabilities --profile)
  add_executable(profile profile.c startup.c)
  target_link_libraries(profile PRIVATE timed)
  target_link_options(profile PRIVATE $<TARGET_PROPERTY:firmware,LINK_OPTIONS>)
  set_target_properties(profile PROPERTIES SUFFIX .elf)
endif()
