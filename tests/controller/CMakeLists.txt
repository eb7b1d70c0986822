add_executable(controller_test options_test.cpp token_test.cpp)
target_compile_options(controller_test PRIVATE -O0)
target_link_libraries(controller_test PRIVATE plait_base GTest::gtest_main)
gtest_discover_tests(controller_test)
