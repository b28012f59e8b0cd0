# These tests use tfcc as a program, and link models that it compiles: these and the samples'.
tfcc_add_model(checked MODEL models/checked.pbtxt)
tfcc_add_model(inside MODEL models/linear.pbtxt OPTIONS --batch 2 --io-in-arena)
tfcc_add_model(linear MODEL models/linear.pbtxt OPTIONS --batch 2)
tfcc_add_model(split MODEL models/wide.pbtxt OPTIONS --threads 4)
tfcc_add_model(split_c MODEL models/wide.pbtxt OPTIONS --threads 3 --emit c)
tfcc_add_model(typed MODEL models/typed.pbtxt)

target_sources(test_driver PRIVATE ../lower/compiled.c)
target_link_libraries(test_driver PRIVATE checked curve inside linear listener split split_c typed)
add_dependencies(test_driver find_boxes fit_curve hear_sweeps read_digit)
if(TARGET tfcc_blis)
  add_dependencies(test_driver tfcc_blis)
endif()
target_compile_definitions(test_driver PRIVATE
  TEST_BUILD="${PROJECT_BINARY_DIR}" TEST_CC="${CMAKE_C_COMPILER}" TEST_CMAKE="${CMAKE_COMMAND}"
  TEST_SOURCE="${PROJECT_SOURCE_DIR}" TEST_TFCC="$<TARGET_FILE:tfcc>")

# The tests compile these for themselves, with several compilers. Here they are only checked.
add_library(test_programs OBJECT ../programs/run_batches.c ../programs/run_model.c)
target_link_libraries(test_programs PRIVATE tfcc_rt)

# These include the headers of models that their tests compile, so here each gets a stand-in.
function(check_program program)
  target_sources(test_programs PRIVATE ../programs/${program})
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADER;OPTIONS")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/headers/${program})
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(
    OUTPUT ${folder}/${arg_HEADER}.h
    COMMAND tfcc ${arg_OPTIONS} --quiet -o ${folder}/${arg_HEADER}.o
    DEPENDS tfcc
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  target_sources(test_programs PRIVATE ${folder}/${arg_HEADER}.h)
  set_source_files_properties(../programs/${program} PROPERTIES INCLUDE_DIRECTORIES ${folder})
endfunction()

set(ways --slice 1000 --separate-scratch)
set(train ../../samples/train/saved_model --signature train --signature predict)
check_program(share_scratch.c HEADER plain OPTIONS ${train})
check_program(share_scratch.c HEADER fit OPTIONS ${train} ${ways})
check_program(share_scratch.c HEADER pick
  OPTIONS models/pick.pbtxt --input x=n --input keep=n --dim n=0..2000 --io-in-arena ${ways})
check_program(time_slices.c HEADER whole OPTIONS ../../samples/stream/saved_model ${ways})
check_program(time_slices.c HEADER cut OPTIONS ../../samples/stream/saved_model ${ways})
check_program(test_itself.c HEADER m OPTIONS models/linear.pbtxt --self-test)
