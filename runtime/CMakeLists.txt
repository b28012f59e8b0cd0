# The build tree gets an include/ and a lib/ beside the program, where --print-cflags and
# --print-libs look first. The generator expression keeps out a folder for each configuration.
add_library(tfcc_rt STATIC model.c parallel.c pool.c text.c)
add_library(tfcc::runtime ALIAS tfcc_rt)
configure_file(tfcc_rt.h ${PROJECT_BINARY_DIR}/include/tfcc_rt.h COPYONLY)
foreach(file IN ITEMS tfcc_rt.h blis.c parallel.c pool.c)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/runtime/${file} COPYONLY)
endforeach()
target_include_directories(tfcc_rt PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_link_libraries(tfcc_rt INTERFACE -pthread)
set_target_properties(tfcc_rt PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>
  EXPORT_NAME runtime
  POSITION_INDEPENDENT_CODE ON
  PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/tfcc_rt.h)

find_path(TFCC_BLIS_INCLUDE blis.h PATH_SUFFIXES blis)
find_library(TFCC_BLIS_LIBRARY blis)
if(TFCC_BLIS_INCLUDE AND TFCC_BLIS_LIBRARY)
  add_library(tfcc_blis STATIC blis.c)
  add_library(tfcc::blis ALIAS tfcc_blis)
  target_include_directories(tfcc_blis SYSTEM PRIVATE ${TFCC_BLIS_INCLUDE})
  target_link_libraries(tfcc_blis INTERFACE blis)
  set_target_properties(tfcc_blis PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>
    EXPORT_NAME blis
    POSITION_INDEPENDENT_CODE ON)
else()
  message(STATUS "BLIS was not found, so models compiled with --blis cannot be linked")
endif()
