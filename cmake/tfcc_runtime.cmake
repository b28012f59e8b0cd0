# Builds the runtime from its source, with the project's own toolchain.
cmake_policy(VERSION 3.21)

# Defines tfcc::runtime and, where BLIS is found, tfcc::blis. `ARGN` are options of add_library.
function(_tfcc_add_runtime folder)
  add_library(tfcc_rt STATIC ${ARGN} "${folder}/model.c" "${folder}/parallel.c" "${folder}/text.c")
  add_library(tfcc::runtime ALIAS tfcc_rt)
  target_include_directories(tfcc_rt PUBLIC "$<BUILD_INTERFACE:${folder}>")
  set_target_properties(tfcc_rt PROPERTIES C_STANDARD 11 EXPORT_NAME runtime)
  if(NOT UNIX AND NOT MINGW) # no pthreads, so a program brings its own pool
    return()
  endif()

  target_sources(tfcc_rt PRIVATE "${folder}/pool.c")
  target_compile_definitions(tfcc_rt PRIVATE _POSIX_C_SOURCE=200809L)
  target_link_libraries(tfcc_rt INTERFACE -pthread)
  set_target_properties(tfcc_rt PROPERTIES POSITION_INDEPENDENT_CODE ON)

  find_path(TFCC_BLIS_INCLUDE blis.h PATH_SUFFIXES blis)
  find_library(TFCC_BLIS_LIBRARY blis)
  if(TFCC_BLIS_INCLUDE AND TFCC_BLIS_LIBRARY)
    add_library(tfcc_blis STATIC ${ARGN} "${folder}/blis.c")
    add_library(tfcc::blis ALIAS tfcc_blis)
    target_include_directories(tfcc_blis SYSTEM PRIVATE ${TFCC_BLIS_INCLUDE})
    target_link_libraries(tfcc_blis INTERFACE blis)
    set_target_properties(tfcc_blis PROPERTIES EXPORT_NAME blis POSITION_INDEPENDENT_CODE ON)
  endif()
endfunction()
