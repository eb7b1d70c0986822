add_executable(recording_test recording_test.cpp rules_test.cpp)
plait_compile_by_directory(recording_test)
target_compile_options(recording_test PRIVATE -O0)
target_link_libraries(recording_test PRIVATE plait_recording GTest::gmock_main)
gtest_discover_tests(recording_test DISCOVERY_MODE PRE_TEST)

# These stand for users' code.
add_compile_options(-O0 -g -UNDEBUG -Wpedantic -Wmissing-field-initializers)

add_executable(marks_explore_test explore_test.cpp)
target_include_directories(marks_explore_test PRIVATE ..)
target_compile_options(marks_explore_test PRIVATE -Wno-missing-field-initializers)
target_link_libraries(marks_explore_test PRIVATE plait::gtest plait::traffic GTest::gmock_main)
gtest_discover_tests(marks_explore_test DISCOVERY_MODE PRE_TEST)

set(CMAKE_CXX_STANDARD 17)
add_executable(marks_service programs/service.cpp)
target_link_libraries(marks_service PRIVATE plait::traffic)
add_executable(marks_types programs/types.cpp)
target_link_libraries(marks_types PRIVATE plait::marks)

find_program(PLAIT_TEST_CLANG NAMES clang++-19 clang++ REQUIRED)
add_custom_command(OUTPUT marks_types_libcxx DEPENDS programs/types.cpp DEPFILE marks_types_libcxx.d
  COMMAND ${PLAIT_TEST_CLANG} -std=c++17 -stdlib=libc++ -Wall -Wextra -Wpedantic -Wshadow -Werror
          -I${PROJECT_SOURCE_DIR}/include -MD -MF marks_types_libcxx.d
          ${CMAKE_CURRENT_SOURCE_DIR}/programs/types.cpp -o marks_types_libcxx)
add_custom_target(build_marks_types_libcxx ALL DEPENDS marks_types_libcxx)

add_library(pricing_main OBJECT programs/pricing_main.cpp)
target_link_libraries(pricing_main PRIVATE plait::marks)
function(add_pricing name change)
  add_executable(pricing_${name} programs/pricing.cpp $<TARGET_OBJECTS:pricing_main>)
  target_compile_definitions(pricing_${name} PRIVATE CHANGE=${change})
  target_link_libraries(pricing_${name} PRIVATE ${ARGN})
endfunction()
add_pricing(old 0 plait::paths)
add_pricing(moved 1 plait::paths)
add_pricing(rate 2 plait::paths)
add_pricing(threshold 3 plait::paths)
add_pricing(audit 4 plait::paths)
add_pricing(plain 0 plait::marks)
add_pricing(plain_rate 2 plait::marks)
add_pricing(optimised 0 plait::traffic)
add_pricing(optimised_threshold 3 plait::traffic)
foreach(target pricing_optimised pricing_optimised_threshold)
  target_compile_options(${target} PRIVATE -O2 -fsanitize-coverage=trace-pc)
endforeach()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
foreach(suite Replay Production Classes Example)
  add_test(NAME Marks.${suite} COMMAND Python3::Interpreter -B -m unittest marks_test.${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Marks.${suite} PROPERTIES
    ENVIRONMENT "BUILD_DIRECTORY=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/end_to_end")
endforeach()
