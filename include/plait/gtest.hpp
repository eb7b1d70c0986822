// GoogleTest cases that Plait explores:
//
//   PLAIT_TEST(Suite, Name, .seed = 7, .endless = true) { ... }
//
// The options are fields of plait::Options, in any order. PLAIT_TEST_F and PLAIT_TEST_P give each
// execution a fresh fixture, and never build one outside an execution.
#pragma once

#include <plait/detail/gtest_runner.hpp>

#define PLAIT_TEST(...) PLAIT_TEST_(__VA_ARGS__, , , , , , , , , , , , , )
#define PLAIT_TEST_F(...) PLAIT_FIXTURE_TEST_(TEST_F, FixtureShell, __VA_ARGS__, , , , , , , , , , , , , )
#define PLAIT_TEST_P(...) PLAIT_FIXTURE_TEST_(TEST_P, ParameterShell, __VA_ARGS__, , , , , , , , , , , , , )

#define PLAIT_TEST_(Suite, Name, ...)                                       \
  struct Suite##_##Name##_Test : ::testing::Test {                          \
    static void plait_body();                                               \
  };                                                                        \
  namespace plait_##Suite##_##Name {                                        \
    using PlaitTest = Suite##_##Name##_Test;                                \
    TEST(Suite, Name) { PLAIT_RUN_(PlaitTest::plait_body, __VA_ARGS__, ); } \
  }                                                                         \
  void Suite##_##Name##_Test::plait_body()

// GoogleTest's macro names the fixture twice: as a base class, and then inside the class, to tell suites
// apart and find SetUpTestSuite. Here the first finds an empty shell, and the second the real fixture.
#define PLAIT_FIXTURE_TEST_(GTEST_MACRO, Shell, Suite, Name, ...)                                    \
  class Suite##_##Name##_Test : public Suite {                                                       \
   public:                                                                                           \
    using PlaitFixture = Suite;                                                                      \
    void TestBody() override;                                                                        \
  };                                                                                                 \
  namespace plait_##Suite##_##Name {                                                                 \
    using PlaitTest = Suite##_##Name##_Test;                                                         \
    struct PlaitShell : ::plait::detail::Shell<PlaitTest> {                                          \
      using Suite = PlaitTest::PlaitFixture;                                                         \
    };                                                                                               \
    using Suite = PlaitShell;                                                                        \
    GTEST_MACRO(Suite, Name) { PLAIT_RUN_(::plait::detail::run_fixture<PlaitTest>, __VA_ARGS__, ); } \
  }                                                                                                  \
  void Suite##_##Name##_Test::TestBody()

// One expression, so that a temporary string given as an option lasts for the whole search.
#define PLAIT_RUN_(body, a, b, c, d, e, f, g, h, i, j, k, l, too_many, ...)                               \
  static_assert(sizeof(#too_many) == 1, "a test takes at most 12 options");                               \
  ::plait::Options plait_options;                                                                         \
  (void)(plait_options a), (void)(plait_options b), (void)(plait_options c), (void)(plait_options d),     \
      (void)(plait_options e), (void)(plait_options f), (void)(plait_options g), (void)(plait_options h), \
      (void)(plait_options i), (void)(plait_options j), (void)(plait_options k), (void)(plait_options l), \
      ::plait::detail::run_test(plait_options, body, PLAIT_USE_FRAMEWORK_, PLAIT_CANARY_, __FILE__,       \
                                __LINE__)

// Shows the runtime which mutexes are GoogleTest's own. Without gMock, the inner lambda is never
// instantiated.
#define PLAIT_USE_FRAMEWORK_                                                                        \
  [](void*) {                                                                                       \
    ::plait::detail::use_gtest(nullptr);                                                            \
    ::plait::detail::use_mocks(                                                                     \
        [](auto& plait_mock, auto plait_value) { EXPECT_CALL(plait_mock, Call(plait_value)); }, 0); \
  }
