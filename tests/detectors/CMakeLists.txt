add_library(precompiled_lock SHARED precompiled_lock.cpp)

# The same lock, linked into the program.
add_library(static_lock STATIC precompiled_lock.cpp)
add_executable(static_lock_program static_lock_program.cpp)
target_link_libraries(static_lock_program PRIVATE plait::plait static_lock)
add_test(NAME Races.AStaticLibraryWithoutHooksGetsNeitherAlarmNorProof COMMAND plait_command run --executions 500 --
         $<TARGET_FILE:static_lock_program>)
set_tests_properties(Races.AStaticLibraryWithoutHooksGetsNeitherAlarmNorProof PROPERTIES
                     PASS_REGULAR_EXPRESSION "Passed.*precompiled_lock.cpp had no hooks")

add_executable(detectors_test heap_test.cpp library_calls_test.cpp races_test.cpp unseen_writes_test.cpp)
plait_compile_by_directory(detectors_test)
target_include_directories(detectors_test PRIVATE ..)
target_compile_options(detectors_test PRIVATE -O1 -g)
target_link_libraries(detectors_test PRIVATE plait::gtest GTest::gmock_main precompiled_lock)
gtest_discover_tests(detectors_test DISCOVERY_MODE PRE_TEST)

add_executable(shadow_test clock_test.cpp shadow_test.cpp ${PROJECT_SOURCE_DIR}/runtime/detectors/variable.cpp
               ${PROJECT_SOURCE_DIR}/runtime/execution/clock_graph.cpp
               ${PROJECT_SOURCE_DIR}/runtime/execution/shared_clock.cpp)
plait_compile_by_directory(shadow_test)
target_include_directories(shadow_test PRIVATE ..)
target_compile_options(shadow_test PRIVATE -O1)
target_link_libraries(shadow_test PRIVATE plait_base GTest::gtest_main)
gtest_discover_tests(shadow_test)
