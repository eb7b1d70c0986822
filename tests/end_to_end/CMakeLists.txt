# These programs stand for users' code: unoptimised, with debug information and assertions.
add_compile_options(-O0 -g -UNDEBUG -Wpedantic -Wmissing-field-initializers)

add_executable(explore_test causes_test.cpp explore_test.cpp failure_kinds_test.cpp)
plait_compile_by_directory(explore_test)
target_link_libraries(explore_test PRIVATE plait::gtest GTest::gmock_main)
gtest_discover_tests(explore_test NO_PRETTY_VALUES)

add_executable(front_door programs/passing_tests.cpp programs/failing_tests.cpp)
set_target_properties(front_door PROPERTIES CXX_STANDARD 17)
target_link_libraries(front_door PRIVATE plait::gtest GTest::gmock_main)
gtest_discover_tests(front_door TEST_FILTER "-Failing*:Skipping*:Pinned*")

add_executable(scenarios programs/scenarios.cpp)
add_library(plugin MODULE programs/plugin.c)

add_executable(plain_gtest programs/plain_gtest.cpp)
target_link_libraries(plain_gtest PRIVATE GTest::gtest_main)

add_executable(environment programs/environment.cpp)
target_link_libraries(environment PRIVATE plait::gtest)

add_executable(own_main programs/own_main.cpp)
target_link_libraries(own_main PRIVATE plait::plait)

# At -O0 the linker keeps the first object file's copies of the functions of <atomic>, which have no hooks.
add_library(unhooked OBJECT programs/unhooked.cpp)
add_executable(own_main_unhooked $<TARGET_OBJECTS:unhooked> programs/own_main.cpp)
target_link_libraries(own_main_unhooked PRIVATE plait::plait)

find_program(PLAIT_TEST_CLANG NAMES clang++-19 clang++ REQUIRED)
function(add_clang_program name source)
  add_custom_command(OUTPUT ${name} DEPENDS ${source} plait_command DEPFILE ${name}.d
    COMMAND ${CMAKE_COMMAND} -E env CXX=${PLAIT_TEST_CLANG} $<TARGET_FILE:plait_command> c++ -std=c++17 -g
            -Wall -Wextra -Wpedantic -Wshadow -Werror -MD -MF ${name}.d ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            ${ARGN} -o ${name})
  add_custom_target(build_${name} ALL DEPENDS ${name})
endfunction()
add_clang_program(front_door_clang programs/failing_tests.cpp -lgmock_main -lgmock -lgtest)
add_clang_program(own_main_libcxx programs/own_main.cpp -O2 -stdlib=libc++)

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(suite gtest_test.GoogleTest gtest_test.Regressions hooks_test.Hooks libraries_test.Libraries run_test.Run
              debugging_test.Debugger debugging_test.Rebuilt debugging_test.LongSearch package_test.Installed
              package_test.Packages package_test.FromSource campaign_test.Campaigns campaign_test.Environments
              campaign_test.Accidents)
  string(REGEX REPLACE ".*\\." "EndToEnd." name ${suite})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT BUILD_DIRECTORY=${PROJECT_BINARY_DIR})
endforeach()
set_tests_properties(EndToEnd.FromSource PROPERTIES LABELS slow TIMEOUT 1800)
