// Runs the cases of one topic, or those whose names are given after it. The case that ONLY_UNDER_PLAIT names
// is not run on real threads.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <plait/plait.hpp>
#include <string>
#include <vector>

#include "conformance.hpp"

namespace conformance {
namespace {

struct Case {
  std::string file;
  std::string name;
  void (*body)();
  Expectation expectation;
};

std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

// In a child, so that it leaves no threads behind for the next search.
bool passes_natively(const Case& one) {
  if (const char* spared = std::getenv("ONLY_UNDER_PLAIT"); spared != nullptr && one.name == spared) {
    std::puts("The next case is not run on real threads.");
    return true;
  }
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    one.body();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  if (status != 0) std::printf("On real threads it ends with status %#x.\n", status);
  return status == 0;
}

bool goes_as_expected(const Case& one) {
  const Expectation& expected = one.expectation;
  const bool should_pass = expected.verdict == plait::Verdict::passed;
  const plait::Result result = plait::explore({.executions = should_pass ? 1000U : 5000U}, one.body);
  const bool right = should_pass ? result.ok() && result.completed > 0
                                 : result.verdict == expected.verdict && result.kind == expected.kind &&
                                       result.report.contains(expected.report_has);
  if (!right) std::puts(result.report.c_str());
  std::printf("%5.2f s  ", result.seconds);
  if (!right || !expected.repeats) return right;
  return result.observations.at("shown").size() == 1 &&
         plait::explore({.executions = 1}, one.body).observations.at("shown").begin()->first ==
             result.observations.at("shown").begin()->first;
}

}  // namespace

bool add(const char* file, const char* name, void (*body)(), Expectation expectation) {
  cases().push_back({file, name, body, expectation});
  return true;
}

void check(bool holds, const char* text, int line) {
  if (holds) return;
  std::fprintf(stderr, "Line %d: %s does not hold (errno %d).\n", line, text, errno);
  std::abort();
}

void show(long value) { plait::observe("shown", value); }

timespec in_milliseconds(long milliseconds, clockid_t clock) {
  constexpr long kSecond = 1'000'000'000;
  timespec now{};
  clock_gettime(clock, &now);
  const long nanoseconds = now.tv_nsec + (milliseconds * 1'000'000);
  return {now.tv_sec + (nanoseconds / kSecond), nanoseconds % kSecond};
}

}  // namespace conformance

int main(int count, char** arguments) {
  if (count < 2) return 2;
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  const std::string file = std::string("/") + arguments[1] + ".cpp";
  const std::vector<std::string> names(arguments + 2, arguments + count);
  int ran = 0;
  int wrong = 0;
  for (const conformance::Case& one : conformance::cases()) {
    if (!one.file.ends_with(file) || (!names.empty() && std::ranges::count(names, one.name) == 0)) continue;
    const bool native = !one.expectation.also_native || conformance::passes_natively(one);
    const bool right = conformance::goes_as_expected(one) && native;
    std::printf("%s %s\n", right ? "ok   " : "WRONG", one.name.c_str());
    ++ran;
    wrong += right ? 0 : 1;
  }
  return ran > 0 && wrong == 0 ? 0 : 1;
}
