# What LLVM adds from its TENSORFLOW_AOT_PATH. It links, installs and exports tf_xla_runtime, so
# that is a real library, although tfcc's classes need nothing from it.
cmake_minimum_required(VERSION 3.13...3.21)

set(source "${CMAKE_CURRENT_BINARY_DIR}/tf_xla_runtime.cc")
file(GENERATE OUTPUT "${source}" CONTENT [[
extern const char tf_xla_runtime_maker[];
const char tf_xla_runtime_maker[] = "tfcc";
]])
add_library(tf_xla_runtime STATIC "${source}")

# LLVM caches the compiler's path, which it derives from the first TENSORFLOW_AOT_PATH that it saw.
if(TENSORFLOW_AOT_COMPILER MATCHES "/\\.\\./\\.\\./\\.\\./\\.\\./bin/saved_model_cli$")
  set(TENSORFLOW_AOT_COMPILER "${CMAKE_CURRENT_SOURCE_DIR}/../../../../../bin/saved_model_cli"
      CACHE PATH "Path to the Tensorflow AOT compiler" FORCE)
endif()
