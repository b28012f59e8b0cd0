# What `cmake --install` copies. Every path in it is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tfcc)
set(data_folder ${CMAKE_INSTALL_DATADIR}/tfcc)
install(TARGETS tfcc EXPORT tfcc-targets)
install(TARGETS tfcc_rt EXPORT tfcc-runtime-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET tfcc_blis)
  install(TARGETS tfcc_blis EXPORT tfcc-runtime-targets)
endif()
install(EXPORT tfcc-targets NAMESPACE tfcc:: DESTINATION ${package_folder})
install(EXPORT tfcc-runtime-targets NAMESPACE tfcc:: DESTINATION ${package_folder})
file(RELATIVE_PATH package_to_data
     ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/tfcc ${CMAKE_INSTALL_FULL_DATADIR}/tfcc)
# Not at the top of the build tree, where find_package would take it for an install.
configure_file(cmake/tfcc-config.cmake.in to_install/tfcc-config.cmake @ONLY)
write_basic_package_version_file(tfcc-config-version.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/to_install/tfcc-config.cmake cmake/tfcc_add_model.cmake
              ${PROJECT_BINARY_DIR}/tfcc-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tfcc.pc.in tfcc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tfcc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tfcc)

# Laid out as in the checkout, so that either is a Zephyr module.
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.[ch])
install(FILES ${runtime_sources} DESTINATION ${data_folder}/runtime)
install(DIRECTORY zephyr DESTINATION ${data_folder})
install(FILES cmake/tfcc_add_model.cmake cmake/tfcc_runtime.cmake DESTINATION ${data_folder}/cmake)

if(TARGET tfcc_manual)
  set(manual ${PROJECT_BINARY_DIR}/share)
  install(FILES ${manual}/tfcc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${manual}/tfcc.bash RENAME tfcc
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${manual}/_tfcc DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()
