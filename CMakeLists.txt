cmake_minimum_required(VERSION 4.4)
project(plait VERSION 0.1.0 DESCRIPTION "Deterministic concurrency testing for unmodified C++" LANGUAGES C CXX)

include(GNUInstallDirs)

option(PLAIT_WARNINGS_AS_ERRORS "Treat warnings in Plait's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  include(CTest)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

# Libraries from outside the system's directories stay within reach of an installed Plait.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${PLAIT_WARNINGS_AS_ERRORS}>:-Werror>)

# The compiler calls Plait's functions in place of ThreadSanitizer's. Link-time optimisation would drop the calls,
# a tail call would take the user's line out of a report, and calls into other modules are rerouted in the PLT.
# -fsanitize=thread itself goes past the compiler's driver, which would link the real library and refuse
# -fsanitize=address: for GCC it is in hooks.specs, with -fno-lto.
set(PLAIT_GCC_HOOKS -fplt -fno-optimize-sibling-calls -DPLAIT_HOOKS)
# Clang has no hooks for wide or masked vectors.
set(PLAIT_HOOKS -fno-lto -fno-tree-vectorize -fno-tree-slp-vectorize ${PLAIT_GCC_HOOKS})
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)")
  # In Clang 19, a later -O turns vectorising on again.
  list(APPEND PLAIT_HOOKS -mprefer-vector-width=128)
endif()
set(PLAIT_CLANG_HOOKS ${PLAIT_HOOKS} "-Xclang -fsanitize=thread" "-mllvm -tsan-instrument-func-entry-exit=0")

include(tools/cmake/ownCode.cmake)
add_subdirectory(runtime)
add_subdirectory(tools/command)
include(tools/cmake/plaitHooks.cmake)
include(tools/cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/package.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(tools/benchmark)
endif()
