# What stands in for TensorFlow, in lib/tfcc of the build tree and of an install. That folder is laid
# out as a Python environment, since LLVM finds saved_model_cli by the way from the package to bin/.
set(home lib/tfcc)
set(package ${home}/lib/python/site-packages/tensorflow)
set(header_folder tensorflow/compiler/tf2xla)
set(header ${PROJECT_SOURCE_DIR}/runtime/${header_folder}/xla_compiled_cpu_function.h)
set(runtime_project ${PROJECT_SOURCE_DIR}/runtime/xla_aot_runtime_src/CMakeLists.txt)

# Puts a file in a folder of the build tree, and in one of the install.
function(_tfcc_place file when_built when_installed)
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${when_built}/${name} COPYONLY)
  if(PROJECT_IS_TOP_LEVEL)
    install(FILES ${file} DESTINATION ${when_installed})
  endif()
endfunction()

_tfcc_place(${header} include/${header_folder} ${CMAKE_INSTALL_INCLUDEDIR}/${header_folder})
_tfcc_place(${header} ${package}/include/${header_folder} ${package}/include/${header_folder})
_tfcc_place(${runtime_project} ${package}/xla_aot_runtime_src ${package}/xla_aot_runtime_src)

file(RELATIVE_PATH to_program ${CMAKE_INSTALL_PREFIX}/${home}/bin ${CMAKE_INSTALL_FULL_BINDIR}/tfcc)
set(links ${PROJECT_BINARY_DIR}/links_to_install)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${home}/bin ${links})
foreach(name IN ITEMS tfcompile saved_model_cli)
  file(CREATE_LINK ../../../tfcc ${PROJECT_BINARY_DIR}/${home}/bin/${name} SYMBOLIC)
  file(CREATE_LINK ${to_program} ${links}/${name} SYMBOLIC)
endforeach()
if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY ${links}/ DESTINATION ${home}/bin)
endif()
