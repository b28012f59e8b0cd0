# tfcc as a Zephyr module. An application adds a model with one line:
#
#     tfcc_add_zephyr_model(NAME MODEL path [CONFIG path] [DEPENDS file...] [OPTIONS option...])
cmake_policy(VERSION 3.21)
get_filename_component(tfcc_folder "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
include("${tfcc_folder}/cmake/tfcc_add_model.cmake")
include("${tfcc_folder}/cmake/tfcc_runtime.cmake")

_tfcc_add_runtime("${tfcc_folder}/runtime" EXCLUDE_FROM_ALL)
target_link_libraries(tfcc_rt PRIVATE zephyr_interface)

function(tfcc_add_zephyr_model name)
  # Zephyr keeps the board's flags on a target, where tfcc_add_model would not look.
  get_property(_tfcc_board_flags TARGET zephyr_interface PROPERTY INTERFACE_COMPILE_OPTIONS)
  set(_tfcc_is_for_one_board ON) # so there is no CPU to choose at run time
  # Elsewhere a thread may be denied vector registers, which only the C compiler's flags say.
  set(form "")
  if(NOT (CONFIG_CPU_CORTEX_M OR CONFIG_ARCH_POSIX OR (CONFIG_RISCV AND NOT CONFIG_64BIT))
     AND NOT ";${ARGN}" MATCHES ";--(target|cpu|emit)[;=]")
    set(form OPTIONS --emit c)
  endif()
  tfcc_add_model(${name} ${ARGN} ${form})
  set_property(TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES "") # Zephyr chooses the math library
  target_link_libraries(${name} PUBLIC tfcc::runtime PRIVATE zephyr_interface)
  target_link_libraries(app PRIVATE ${name})
endfunction()
