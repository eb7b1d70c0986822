include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/plait)
install(TARGETS plait_runtime plait_traffic plait_mark_headers plait_paths plait_hooked plait_gtest plait_command EXPORT plaitTargets)
install(DIRECTORY include/plait TYPE INCLUDE)
install(FILES tools/command/hooks.specs tools/gdb/plait.py DESTINATION ${CMAKE_INSTALL_LIBDIR}/plait)
install(EXPORT plaitTargets NAMESPACE plait:: DESTINATION ${package_directory})
write_basic_package_version_file(plaitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES tools/cmake/plaitConfig.cmake tools/cmake/plaitHooks.cmake
        ${PROJECT_BINARY_DIR}/plaitConfigVersion.cmake DESTINATION ${package_directory})
