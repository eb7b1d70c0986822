add_executable(search_test budget_test.cpp search_test.cpp shrinking_test.cpp)
plait_compile_by_directory(search_test)
target_include_directories(search_test PRIVATE ..)
target_compile_options(search_test PRIVATE -O1 -g)
target_link_libraries(search_test PRIVATE plait::gtest GTest::gmock_main)
gtest_discover_tests(search_test DISCOVERY_MODE PRE_TEST)

add_executable(strategy_parts_test crowd_test.cpp lock_order_test.cpp ranking_test.cpp spare_slots_test.cpp
                                   thread_set_test.cpp)
plait_compile_by_directory(strategy_parts_test)
target_include_directories(strategy_parts_test PRIVATE ..)
target_compile_options(strategy_parts_test PRIVATE -O1)
target_link_libraries(strategy_parts_test PRIVATE plait_base GTest::gtest_main)
gtest_discover_tests(strategy_parts_test)
