// Runs a test body under Plait and hands the result to GoogleTest.
#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <memory>
#include <plait/detail/gtest_interceptor.hpp>
#include <string>

namespace testing {
class Mock;
template <class Function>
class MockFunction;
}  // namespace testing

namespace plait::detail {

// These stand in for a fixture in GoogleTest's own process.
template <class Test>
using FixtureShell = ::testing::Test;
template <class Test>
using ParameterShell = ::testing::TestWithParam<typename Test::ParamType>;

struct FixtureAccess : ::testing::Test {
  static void set_up(Test& test) { (test.*&FixtureAccess::SetUp)(); }
  static void tear_down(Test& test) { (test.*&FixtureAccess::TearDown)(); }
};

template <class Test>
void run_fixture() {
  // On the heap as in GoogleTest, since a fixture may be larger than a stack.
  const auto test = std::make_unique<Test>();
  if (Interceptor::skipped) return;
  FixtureAccess::set_up(*test);
  if (!Interceptor::skipped) test->TestBody();
  FixtureAccess::tear_down(*test);
}

// Makes gMock use each kind of mutex that it has, if the test has included it.
template <class Expect, class Mock = std::conditional_t<true, ::testing::Mock, Expect>>
auto use_mocks(Expect expect, int /*preferred*/) -> decltype(void(sizeof(Mock))) {
  std::conditional_t<true, ::testing::MockFunction<void(int)>, Expect> mock;
  expect(mock, 0);
  mock.Call(0);
}

template <class Expect>
void use_mocks(Expect /*expect*/, long /*without gMock*/) {}

inline void run_test(const Options& options, void (*body)(), void (*framework)(void*), void (*hooks_canary)(),
                     const char* file, int line) {
  const ::testing::TestInfo& info = *::testing::UnitTest::GetInstance()->current_test_info();
  const std::string test = std::string(info.test_suite_name()) + "." + info.name();
  const Call call{[](void* function) { (*static_cast<void (**)()>(function))(); }, static_cast<void*>(&body)};
  const Result result = run_intercepted({options, call, test, {framework, nullptr}, hooks_canary});
  ::testing::Test::RecordProperty("plait_executions", std::to_string(result.executions));
  if (!result.token.empty()) ::testing::Test::RecordProperty("plait_replay", result.token);
  if (!result.ok()) {
    ADD_FAILURE_AT(file, line) << result.report;
    return;
  }
  if (const auto skips = result.observations.find(kSkipLabel); skips != result.observations.end()) {
    std::uint64_t count = 0;
    for (const auto& reason : skips->second) count += reason.second;
    if (count >= result.completed) GTEST_SKIP() << skips->second.begin()->first;
  }
  std::fputs(result.report.c_str(), stdout);
}

}  // namespace plait::detail
