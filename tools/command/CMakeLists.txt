find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
# The command loads it on first use.
find_library(PLAIT_LIBCAPSTONE capstone REQUIRED)

plait_ignore_outer_flags()
add_compile_options(-O2)

file(GLOB sources CONFIGURE_DEPENDS *.cpp campaign/*.cpp traffic/*.cpp traffic/*/*.cpp)
add_executable(plait_command ${sources})
plait_compile_by_directory(plait_command)
# CLI11 takes long to compile, so the two files that use it share a unit.
set_source_files_properties(traffic/command.cpp PROPERTIES UNITY_GROUP tools_command)
target_precompile_headers(plait_command PRIVATE <filesystem> <ranges> <fmt/format.h> <nlohmann/json.hpp>)
add_executable(plait::command ALIAS plait_command)
set_target_properties(plait_command PROPERTIES OUTPUT_NAME plait EXPORT_NAME command
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(plait_command PRIVATE plait_wire plait_marks plait_report CLI11::CLI11
                      nlohmann_json::nlohmann_json elf ${CMAKE_DL_LIBS})
target_include_directories(plait_command PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_options(plait_command PRIVATE -static-libstdc++ LINKER:--gc-sections)
add_dependencies(plait_command plait_runtime plait_traffic)

# The command finds the library and the headers relative to itself, where it is built and where it is installed.
file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH installed_headers ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/plait)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
configure_file(hooks.specs ${PROJECT_BINARY_DIR}/lib/plait/hooks.specs COPYONLY)
configure_file(gcc/stdc-predef.h ${PROJECT_BINARY_DIR}/lib/plait/gcc/stdc-predef.h COPYONLY)
configure_file(../gdb/plait.py ${PROJECT_BINARY_DIR}/lib/plait/plait.py COPYONLY)
list(JOIN PLAIT_GCC_HOOKS " " gcc_hooks)
list(JOIN PLAIT_CLANG_HOOKS " " clang_hooks)
target_compile_definitions(plait_command PRIVATE PLAIT_VERSION="${PROJECT_VERSION}"
  PLAIT_LIBRARIES="${installed_libraries}" PLAIT_HEADERS="${installed_headers}"
  PLAIT_GCC_HOOKS="${gcc_hooks}" PLAIT_CLANG_HOOKS="${clang_hooks}")
