# Plait's own code needs a recent compiler and C++ library. The code that it tests does not.
block()
  include(CheckSourceCompiles)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_source_compiles(CXX "#include <version>\nstatic_assert(_GLIBCXX_RELEASE >= 16);" PLAIT_HAS_LIBSTDCXX_16)
endblock()
if(NOT PLAIT_HAS_LIBSTDCXX_16 OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  unset(PLAIT_HAS_LIBSTDCXX_16 CACHE)
  message(FATAL_ERROR "Building Plait needs GCC 16, or Clang 22 with GCC 16's libstdc++. ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Name another in CXX, with a new build "
                      "directory. An installed Plait works with older compilers.")
endif()
