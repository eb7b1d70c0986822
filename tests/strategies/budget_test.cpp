// What a search may claim when its budget ends.
#include <gmock/gmock.h>
#include <sys/mman.h>

#include "subjects.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;

[[noreturn]] void lock_for_ever() {
  std::mutex mutex;
  for (;;) const std::lock_guard lock(mutex);
}

TEST(Budget, TimeThatEndsInsideTheFirstExecutionIsNoPass) {
  const Options timed{.strategy = "random", .time = 0.01, .max_steps = 200'000'000};
  Options counted = timed;
  counted.executions = 5;
  Options endless = timed;
  endless.endless = true;
  for (const Options& options : {timed, counted, endless}) {
    const Result result = explore(options, lock_for_ever);
    EXPECT_EQ(result.verdict, Verdict::error);
    EXPECT_THAT(result.report, HasSubstr("nothing was tested"));
  }
}

TEST(Budget, AnEndlessExecutionThatReachesItsBoundIsEnoughForAPass) {
  for (const char* strategy : {"auto", "random", "pct", "guided"}) {
    const Result result = explore({.strategy = strategy, .executions = 1, .endless = true},
                                  [] { in_parallel(lock_for_ever, lock_for_ever); });
    EXPECT_TRUE(result.ok()) << strategy << result.report;
  }
}

TEST(Budget, StatesThatStopShortOfEveryEndAreNoPass) {
  const Result result = explore({.strategy = "states", .executions = 3}, lose_an_update);
  EXPECT_EQ(result.verdict, Verdict::error);
  EXPECT_THAT(result.report, HasSubstr("nothing was tested"));
}

TEST(Budget, StatesThatStopShortDoNotPassAnEndlessProgramThatAlwaysFails) {
  const Result result = explore({.strategy = "states", .executions = 20, .endless = true}, [] {
    in_parallel(lock_for_ever, [] {
      std::mutex mutex;
      for (int round = 0; round < 200; ++round) const std::lock_guard lock(mutex);
      std::abort();
    });
  });
  EXPECT_EQ(result.kind, "assertion") << result.report;
}

TEST(Budget, ASearchThatRestartsKeepsItsCountsAndItsBudget) {
  void* const page = mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const Result result = explore({.strategy = "dfs", .executions = 10}, [&] {
    const int number = choose(20);
    observe("number", number);
    // Only a fork undoes this.
    if (number == 3) munmap(page, 1);
  });
  munmap(page, 1);
  EXPECT_EQ(result.executions, 10) << result.report;
  EXPECT_EQ(result.observations.at("number").at("0"), 2);
  EXPECT_EQ(outcomes_of(result).size(), 6);
}

}  // namespace
}  // namespace plait::test
