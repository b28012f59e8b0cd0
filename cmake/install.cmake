# What `cmake --install` copies. Every path in it is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tfcc)
install(TARGETS tfcc tfcc_rt EXPORT tfcc-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET tfcc_blis)
  install(TARGETS tfcc_blis EXPORT tfcc-targets)
endif()
install(EXPORT tfcc-targets NAMESPACE tfcc:: DESTINATION ${package_folder})
write_basic_package_version_file(tfcc-config-version.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/tfcc-config.cmake cmake/tfcc_add_model.cmake
              ${PROJECT_BINARY_DIR}/tfcc-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tfcc.pc.in tfcc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tfcc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tfcc)
