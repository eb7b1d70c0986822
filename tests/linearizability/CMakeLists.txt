add_executable(linearizability_test linearizability_test.cpp)
target_include_directories(linearizability_test PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_include_directories(linearizability_test SYSTEM PRIVATE
                           $<$<BOOL:${CONCURRENT_QUEUE_DIRECTORY}>:${CONCURRENT_QUEUE_DIRECTORY}>)
target_compile_options(linearizability_test PRIVATE -O1 -g1)
target_link_libraries(linearizability_test PRIVATE plait::gtest GTest::gtest_main)
gtest_discover_tests(linearizability_test DISCOVERY_MODE PRE_TEST)
