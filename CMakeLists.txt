cmake_minimum_required(VERSION 3.21)
project(tfcc VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
add_compile_options($<$<CONFIG:>:-O2>) # inside a project that chose no kind
# Assertions stay on: a wrong number is worse than a stop.
set(CMAKE_C_FLAGS_RELEASE "-O2")

option(TFCC_TESTS "Build the tests, which need check" OFF)
option(TFCC_WERROR "Treat warnings as errors" OFF)

add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off $<$<BOOL:${TFCC_WERROR}>:-Werror>)
add_compile_definitions(_POSIX_C_SOURCE=200809L)

include(GNUInstallDirs)
include(cmake/find_llvm.cmake)
include(cmake/tfcc_add_model.cmake)
add_subdirectory(proto)
add_subdirectory(codegen_templates)
add_subdirectory(runtime)
add_subdirectory(compiler)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
if(TFCC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
