find_package(fmt 9 REQUIRED)
# Linked in where possible, so that an installed Plait does not depend on one version of Boost.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG QUIET COMPONENTS context)
if(NOT TARGET Boost::context)
  unset(Boost_USE_STATIC_LIBS)
  find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
endif()

# The runtime is optimised whatever the build around it asks for, and never instrumented.
plait_ignore_outer_flags()
include(${PROJECT_SOURCE_DIR}/tools/cmake/compiler.cmake)
add_compile_options(-O2 -U_FORTIFY_SOURCE -fno-plt)
# Packing neighbouring fields into vectors slows every step down.
add_compile_options(-fno-tree-slp-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)")
  # The runtime changes return addresses of its own, so they must not be signed.
  add_compile_options(-mbranch-protection=none)
else()
  # GCC would clear small objects with `rep stos`, which is slow to start.
  add_compile_options(-march=x86-64-v2 $<$<CXX_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_library(plait_fmt STATIC support/fmt/library.cpp)
target_include_directories(plait_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

# What every layer of the runtime is compiled with.
add_library(plait_layer INTERFACE)
target_include_directories(plait_layer INTERFACE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(plait_layer INTERFACE plait_fmt)

# The parts that need no execution. The command and the unit tests use them too.
file(GLOB base_sources CONFIGURE_DEPENDS support/*.cpp corpus/*.cpp options/*.cpp strategies/*.cpp)
add_library(plait_base STATIC ${base_sources})
plait_compile_by_directory(plait_base)
target_link_libraries(plait_base PUBLIC plait_layer)
target_precompile_headers(plait_base PRIVATE <algorithm> <atomic> <chrono> <filesystem> <functional> <map> <memory>
                          <optional> <ranges> <set> <span> <sstream> <string> <unordered_map> <vector> <fmt/format.h>)

function(plait_compile_like_base target)
  plait_compile_by_directory(${target})
  target_precompile_headers(${target} REUSE_FROM plait_base)
endfunction()

add_subdirectory(report)
add_subdirectory(traffic/recording)

file(GLOB sources CONFIGURE_DEPENDS controller/*.cpp detectors/*.cpp execution/*.cpp frontends/*.cpp memory/*.cpp
     model/*.cpp shims/*.cpp traffic/*.cpp traffic/*/explored/*.cpp traffic/wire/shims/*.cpp)
add_library(plait_runtime SHARED ${sources})
plait_compile_like_base(plait_runtime)
add_library(plait::runtime ALIAS plait_runtime)
set_target_properties(plait_runtime PROPERTIES OUTPUT_NAME plait EXPORT_NAME runtime SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(plait_runtime INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(plait_runtime INTERFACE cxx_std_17)
target_compile_definitions(plait_runtime PRIVATE BOOST_DISABLE_ASSERTS)
# A shim has to save all of its caller's registers, even on a path that uses none of them.
target_compile_options(plait_runtime PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-shrink-wrap-separate>)
target_link_libraries(plait_runtime PRIVATE plait_wire plait_marks plait_report Boost::context elf
                      -Wl,--push-state,--no-as-needed -latomic -Wl,--pop-state)
# A private C++ library, bound inside, keeps the program's own operator new and templates out of the runtime.
target_link_options(plait_runtime PRIVATE -static-libstdc++
                    "LINKER:--exclude-libs,ALL,-Bsymbolic,-z,now,-z,defs,-z,nodelete,--gc-sections"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
                    # That library has its own std::random_device, and the shim comes first.
                    "LINKER:--allow-multiple-definition")

add_subdirectory(traffic)

# The runtime with the compiler's hooks, which is what tests link.
add_library(plait_hooked INTERFACE)
add_library(plait::plait ALIAS plait_hooked)
set_target_properties(plait_hooked PROPERTIES EXPORT_NAME plait)
target_link_libraries(plait_hooked INTERFACE plait_runtime)
list(TRANSFORM PLAIT_CLANG_HOOKS PREPEND SHELL: OUTPUT_VARIABLE clang_hooks)
set(hook_files $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/tools/command>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/plait>)
set(gcc_hooks ${PLAIT_GCC_HOOKS} -specs=${hook_files}/hooks.specs -isystem${hook_files}/gcc)
target_compile_options(plait_hooked INTERFACE
  "$<$<OR:$<COMPILE_LANG_AND_ID:CXX,GNU>,$<COMPILE_LANG_AND_ID:C,GNU>>:${gcc_hooks}>"
  "$<$<OR:$<COMPILE_LANG_AND_ID:CXX,Clang>,$<COMPILE_LANG_AND_ID:C,Clang>>:${clang_hooks}>")
target_link_options(plait_hooked INTERFACE
  "$<$<OR:$<LINK_LANG_AND_ID:CXX,GNU>,$<LINK_LANG_AND_ID:C,GNU>>:-specs=${hook_files}/hooks.specs>")

# The same with whichever GoogleTest the project has, or else the system's.
if(NOT TARGET GTest::gtest)
  find_package(GTest CONFIG QUIET)
endif()
add_library(plait_gtest INTERFACE)
add_library(plait::gtest ALIAS plait_gtest)
set_target_properties(plait_gtest PROPERTIES EXPORT_NAME gtest)
target_link_libraries(plait_gtest INTERFACE plait_hooked GTest::gtest)
