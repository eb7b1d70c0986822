// Runs a test body under Plait and hands the result to GoogleTest.
#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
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
  if (Interceptor::skipped) Interceptor::tell_of_skip();
  FixtureAccess::tear_down(*test);
}

// Makes gMock use each kind of mutex that it has, if the test has included it.
template <class Expect, class Mock = std::conditional_t<true, ::testing::Mock, Expect>>
auto use_mocks(Expect expect, int /*preferred*/) -> decltype(void(sizeof(Mock))) {
  std::conditional_t<true, ::testing::MockFunction<void(int)>, Expect> mock;
  expect(mock, 0);
  show_mock(&mock, sizeof mock, Mock::VerifyAndClearExpectations);
  mock.Call(0);
}

template <class Expect>
void use_mocks(Expect /*expect*/, long /*without gMock*/) {}

// What a test needs of a search. It is plain data, and the functions below avoid templates, because every
// file with a test compiles them.
struct TestResult {
  static void keep(char*& copy, Text text) { copy = strndup(text.data, text.size); }

  static void take_summary(void* object, const Summary& summary) {
    TestResult& result = *static_cast<TestResult*>(object);
    result.summary = summary;
    keep(result.token, summary.token);
    keep(result.report, summary.report);
  }

  static void take_observation(void* object, Text label, Text value, std::uint64_t count) {
    TestResult& result = *static_cast<TestResult*>(object);
    if (label.size != std::strlen(kSkipLabel) || std::memcmp(label.data, kSkipLabel, label.size) != 0) return;
    if (result.skip_reason == nullptr) keep(result.skip_reason, value);
    result.skips += count;
  }

  TestResult() = default;
  TestResult(const TestResult&) = delete;
  TestResult& operator=(const TestResult&) = delete;
  ~TestResult() {
    std::free(token);
    std::free(report);
    std::free(skip_reason);
  }

  Summary summary{};  // its texts are gone once the search returns
  char* token = nullptr;
  char* report = nullptr;
  char* skip_reason = nullptr;
  std::uint64_t skips = 0;
};

inline int count_tests_begun(const ::testing::UnitTest& all) {
  int count = 0;
  for (int i = 0; const ::testing::TestSuite* suite = all.GetTestSuite(i); ++i) {
    for (int j = 0; const ::testing::TestInfo* test = suite->GetTestInfo(j); ++j)
      count += test->result()->start_timestamp() != 0 ? 1 : 0;
  }
  return count;
}

[[gnu::cold]] inline void run_test(const Options& options, void (*body)(), void (*framework)(void*),
                                   void (*hooks_canary)(), const char* file, int line) {
  const ::testing::UnitTest& all = *::testing::UnitTest::GetInstance();
  place_test(count_tests_begun(all), all.random_seed());
  const ::testing::TestInfo& info = *all.current_test_info();
  std::string test = info.test_suite_name();
  test.append(".").append(info.name());
  const Call call{[](void* function) { (*static_cast<void (**)()>(function))(); }, static_cast<void*>(&body)};
  TestResult result;
  run_intercepted({options, call, test, {framework, nullptr}, hooks_canary},
                  {&result, TestResult::take_summary, TestResult::take_observation});
  char executions[24];
  std::snprintf(executions, sizeof executions, "%llu",
                static_cast<unsigned long long>(result.summary.executions));
  ::testing::Test::RecordProperty("plait_executions", executions);
  if (result.summary.token.size != 0) ::testing::Test::RecordProperty("plait_replay", result.token);
  if (result.summary.verdict != Verdict::passed && result.summary.verdict != Verdict::verified) {
    ADD_FAILURE_AT(file, line) << result.report;
  } else if (result.skips != 0 && result.skips >= result.summary.completed) {
    GTEST_SKIP() << result.skip_reason;
  } else {
    std::fputs(result.report, stdout);
  }
}

}  // namespace plait::detail
