add_executable(reset_test reset_test.cpp)
target_compile_options(reset_test PRIVATE -O1)
target_link_libraries(reset_test PRIVATE plait::runtime GTest::gtest_main)
gtest_discover_tests(reset_test DISCOVERY_MODE PRE_TEST)
