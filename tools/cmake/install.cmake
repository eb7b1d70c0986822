include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/plait)
install(TARGETS plait_runtime plait_traffic plait_mark_headers plait_paths plait_hooked plait_gtest plait_command EXPORT plaitTargets)
install(DIRECTORY include/plait TYPE INCLUDE)
install(DIRECTORY tools/command/gcc DESTINATION ${CMAKE_INSTALL_LIBDIR}/plait)
install(FILES tools/command/hooks.specs tools/gdb/plait.py DESTINATION ${CMAKE_INSTALL_LIBDIR}/plait)
install(EXPORT plaitTargets NAMESPACE plait:: DESTINATION ${package_directory})
write_basic_package_version_file(plaitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES tools/cmake/plaitConfig.cmake tools/cmake/plaitHooks.cmake
        ${PROJECT_BINARY_DIR}/plaitConfigVersion.cmake DESTINATION ${package_directory})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE prefix_from_pkgconfig)
list(JOIN PLAIT_HOOKS " " common_hooks)
foreach(name plait plait-traffic)
  configure_file(tools/cmake/${name}.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
