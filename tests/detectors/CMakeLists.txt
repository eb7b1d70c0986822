add_library(precompiled_lock SHARED precompiled_lock.cpp)

add_executable(detectors_test detectors_test.cpp)
target_include_directories(detectors_test PRIVATE ..)
target_compile_options(detectors_test PRIVATE -O1 -g)
target_link_libraries(detectors_test PRIVATE plait::gtest GTest::gmock_main precompiled_lock)
gtest_discover_tests(detectors_test DISCOVERY_MODE PRE_TEST)
