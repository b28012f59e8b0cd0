# Defines tfcc_llvm, the C API of an LLVM from 18 to 22.
#
# It asks llvm-config, since LLVM's own CMake package needs a C++ compiler and every library that
# LLVM was built with. -DTFCC_LLVM_CONFIG=PATH chooses among several.

set(TFCC_LLVM_CONFIG "" CACHE FILEPATH "The llvm-config of the LLVM to use")
set(llvm_versions 19 22 21 20 18) # the one that the tests run on, then the newest

function(ask_llvm answer program)
  execute_process(COMMAND ${program} ${ARGN} OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE
                  ERROR_QUIET)
  set(${answer} "${text}" PARENT_SCOPE)
endfunction()

if(TFCC_LLVM_CONFIG)
  set(candidates ${TFCC_LLVM_CONFIG})
else()
  set(candidates "")
  if(LLVM_DIR)
    list(APPEND candidates ${LLVM_DIR}/../../../bin/llvm-config)
  endif()
  foreach(prefix IN LISTS LLVM_ROOT CMAKE_PREFIX_PATH)
    list(APPEND candidates ${prefix}/bin/llvm-config)
  endforeach()
  foreach(version IN LISTS llvm_versions)
    list(APPEND candidates
      llvm-config-${version} llvm-config${version} llvm-config-mp-${version}
      /usr/lib/llvm${version}/bin/llvm-config /usr/lib64/llvm${version}/bin/llvm-config
      /usr/lib/llvm/${version}/bin/llvm-config
      /opt/homebrew/opt/llvm@${version}/bin/llvm-config
      /usr/local/opt/llvm@${version}/bin/llvm-config)
  endforeach()
  list(APPEND candidates
    llvm-config /opt/homebrew/opt/llvm/bin/llvm-config /usr/local/opt/llvm/bin/llvm-config)
endif()

set(llvm_config "")
foreach(candidate IN LISTS candidates)
  ask_llvm(llvm_version ${candidate} --version)
  ask_llvm(llvm_includes ${candidate} --includedir)
  string(REGEX MATCH "^[0-9]+" major "${llvm_version}")
  if(major IN_LIST llvm_versions AND EXISTS "${llvm_includes}/llvm-c/Core.h")
    set(llvm_config ${candidate})
    break()
  endif()
endforeach()
if(NOT llvm_config)
  message(FATAL_ERROR "tfcc needs LLVM 18 to 22 with its headers (on Debian, llvm-19-dev). "
                      "Install one, or name its llvm-config with -DTFCC_LLVM_CONFIG=PATH.")
endif()
message(STATUS "Found LLVM ${llvm_version}: ${llvm_config}")

ask_llvm(llvm_folder ${llvm_config} --libdir)
ask_llvm(llvm_libraries ${llvm_config} --libs --system-libs)
ask_llvm(llvm_linkage ${llvm_config} --shared-mode)
separate_arguments(llvm_libraries UNIX_COMMAND "${llvm_libraries}")
if(llvm_linkage STREQUAL "static")
  list(APPEND llvm_libraries $<IF:$<PLATFORM_ID:Darwin,FreeBSD>,c++,stdc++>)
else()
  # By its real path, so that the program gets no search path for a library of the system's.
  ask_llvm(llvm_link ${llvm_config} --libfiles)
  file(REAL_PATH "${llvm_link}" llvm_libraries)
  set(llvm_folder "")
endif()

add_library(tfcc_llvm INTERFACE)
target_include_directories(tfcc_llvm SYSTEM INTERFACE ${llvm_includes})
target_link_directories(tfcc_llvm INTERFACE ${llvm_folder})
target_link_libraries(tfcc_llvm INTERFACE ${llvm_libraries})
