add_executable(recording_test recording_test.cpp rules_test.cpp)
target_compile_options(recording_test PRIVATE -O0)
target_link_libraries(recording_test PRIVATE plait_recording GTest::gmock_main)
gtest_discover_tests(recording_test DISCOVERY_MODE PRE_TEST)
