add_executable(lock_free_test lock_free_test.cpp)
target_link_libraries(lock_free_test PRIVATE plait::gtest GTest::gtest_main)
gtest_discover_tests(lock_free_test TEST_FILTER -*.DISABLED_*)
