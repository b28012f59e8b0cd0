_tfcc_add_runtime(${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(tfcc_rt PROPERTIES PUBLIC_HEADER ${CMAKE_CURRENT_SOURCE_DIR}/tfcc_rt.h)

# The build tree gets an include/, a lib/ and a share/ beside the program, where it looks first.
# The generator expression keeps out a folder for each configuration.
configure_file(tfcc_rt.h ${PROJECT_BINARY_DIR}/include/tfcc_rt.h COPYONLY)
foreach(file IN ITEMS tfcc_rt.h blis.c parallel.c pool.c)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/runtime/${file} COPYONLY)
endforeach()
set_target_properties(tfcc_rt PROPERTIES ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
if(TARGET tfcc_blis)
  set_target_properties(tfcc_blis PROPERTIES ARCHIVE_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
else()
  message(STATUS "BLIS was not found, so models compiled with --blis cannot be linked")
endif()
