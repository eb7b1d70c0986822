add_executable(buffer_test buffer_test.cpp)
target_link_libraries(buffer_test PRIVATE plait::gtest GTest::gtest_main)
gtest_discover_tests(buffer_test TEST_FILTER -Buffer.NeverDeadlocks)

add_test(NAME Buffer.DeadlockIsFound COMMAND buffer_test --gtest_filter=Buffer.NeverDeadlocks)
set_tests_properties(Buffer.DeadlockIsFound PROPERTIES
                     PASS_REGULAR_EXPRESSION "plait: Deadlock.*T1-T3 producer.*buffer.hpp:[0-9]+ put.*waits again.*Replay: ")

find_package(Threads REQUIRED)
add_executable(buffer_stress stress.cpp)
target_link_libraries(buffer_stress PRIVATE Threads::Threads)

find_package(nlohmann_json 3.10 REQUIRED)
add_executable(buffer_sweep sweep.cpp)
target_link_libraries(buffer_sweep PRIVATE plait::plait nlohmann_json::nlohmann_json)
add_test(NAME Buffer.SweepFollowsTheLaw COMMAND buffer_sweep 3 2)
