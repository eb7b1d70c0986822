foreach(version buggy fixed)
  add_executable(${version}_primitives_test ${version}_test.cpp)
  target_link_libraries(${version}_primitives_test PRIVATE plait::gtest GTest::gtest_main)
endforeach()

add_test(NAME Primitives.FixedVersionsPass COMMAND fixed_primitives_test --plait_executions=10000)
add_test(NAME Primitives.TenBugsAreFound COMMAND buggy_primitives_test)
# A test that Plait could not run fails too, but has found nothing.
set_tests_properties(Primitives.TenBugsAreFound PROPERTIES PASS_REGULAR_EXPRESSION "10 FAILED TESTS"
                     FAIL_REGULAR_EXPRESSION "Could not test")
