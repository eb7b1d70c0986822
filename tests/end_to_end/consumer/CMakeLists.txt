# A user's project. package_test.py copies it out of the checkout and picks the way that it gets Plait.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

# Flags for the whole project, which Plait's own code must not take up.
add_compile_options(${FLAGS})
add_link_options(${FLAGS})

if(WAY STREQUAL "find_package")
  find_package(plait 0.1 REQUIRED)
elseif(WAY STREQUAL "add_subdirectory")
  add_subdirectory(${ORIGIN} plait)
else()
  include(FetchContent)
  FetchContent_Declare(plait GIT_REPOSITORY file://${ORIGIN} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(plait)
endif()
find_package(GTest REQUIRED)

add_library(tally STATIC tally.cpp)
add_library(own::tally ALIAS tally)
if(NOT FORGETS_HOOKS)
  plait_instrument(own::tally)
endif()

enable_testing()
include(GoogleTest)
add_executable(tally_test tally_test.cpp)
target_link_libraries(tally_test PRIVATE tally plait::gtest GTest::gtest_main)
gtest_discover_tests(tally_test)
