// plait::explore and the calls that a body makes.
#include <gmock/gmock.h>

#include <plait/plait.hpp>

#include "programs/bugs.hpp"

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Pair;

TEST(Explore, ObservesEveryOutcomeAndUndoesWrites) {
  int written = 0;
  const plait::Result result = plait::explore({.strategy = "dfs"}, [&] {
    written = 1;
    plait::observe("count", count_to_two_carelessly());
  });
  EXPECT_EQ(result.verdict, plait::Verdict::verified) << result.report;
  EXPECT_THAT(result.observations, ElementsAre(Pair("count", ElementsAre(Key("1"), Key("2")))));
  EXPECT_EQ(written, 0);
}

TEST(Explore, TriesEveryChoice) {
  const plait::Result result = plait::explore({.strategy = "dfs"}, [] {
    const int number = plait::choose(3);
    plait::observe("pair", number - 1, ',', plait::choose(2U) == 1);
  });
  EXPECT_THAT(result.observations.at("pair"), ElementsAre(Key("-1,false"), Key("-1,true"), Key("0,false"),
                                                          Key("0,true"), Key("1,false"), Key("1,true")));
}

TEST(Explore, ChoosesZeroOutsideAnExecution) { EXPECT_EQ(plait::choose(5), 0); }

TEST(Explore, LeavesExecWithAListOfArgumentsAloneOutsideAnExecution) {
  const char* const environment[] = {"FIRST=3", nullptr};
  EXPECT_EXIT(execle("/bin/sh", "sh", "-c", "exit $FIRST$5", "", "", "", "", "", "4", nullptr, environment),
              testing::ExitedWithCode(34), "");
  EXPECT_EXIT(execlp("sh", "sh", "-c", "exit 5", nullptr), testing::ExitedWithCode(5), "");
}

TEST(Explore, CallsAChoiceAmongNothingMisuse) {
  EXPECT_EQ(plait::explore({}, [] { plait::choose(0); }).kind, "misuse");
}

TEST(Explore, ReportsNamesAndNotes) {
  const plait::Result result = plait::explore({}, [] {
    std::mutex mutex;
    plait::name(mutex, "the ledger");
    const std::lock_guard held(mutex);
    std::thread thread([&] { const std::lock_guard lock(mutex); });
    plait::name(thread, "auditor");
    plait::note("balance ", 12, " of ", 2.5, std::string(" million"));
    thread.join();
  });
  EXPECT_EQ(result.kind, "deadlock");
  EXPECT_THAT(result.report, HasSubstr("the ledger"));
  EXPECT_THAT(result.report, HasSubstr("auditor"));
  EXPECT_THAT(result.report, HasSubstr("balance 12 of 2.5 million"));
}

TEST(Explore, TakesAFailedExpectationAsAFailure) {
  const plait::Result result = plait::explore({}, [] { EXPECT_EQ(count_to_two_carelessly(), 2); });
  EXPECT_EQ(result.kind, "assertion") << result.report;
}

TEST(Explore, ReplaysItsOwnToken) {
  const auto body = [] { lock_twice_in_two_threads(true); };
  const plait::Result found = plait::explore({}, body);
  const plait::Result again = plait::explore({.replay = found.token}, body);
  EXPECT_EQ(again.kind, "deadlock") << again.report;
  EXPECT_EQ(again.executions, 1U);
}

// Users keep tokens, so this one stays as it is.
TEST(Explore, ReplaysATokenOfFormatOne) {
  const auto cross_locks = [] {
    std::mutex first;
    std::mutex second;
    const auto take = [](std::mutex& outer, std::mutex& inner) {
      const std::lock_guard holding(outer);
      const std::lock_guard also(inner);
    };
    std::thread other([&] { take(first, second); });
    take(second, first);
    other.join();
  };
  EXPECT_EQ(plait::explore({.replay = "plait1-005DWKEBm1wOMu2wEUH-24400041232_TWAq"}, cross_locks).kind,
            "deadlock");
}

// Under its rules, the loop waits after the yield. Under today's it would run on.
TEST(Explore, ReplaysATokenOfUnrevisedRules) {
  const auto spin_and_yield = [] {
    std::atomic<bool> is_set{false};
    std::thread other([&] { is_set = true; });
    int rounds = 0;
    for (; !is_set; ++rounds) {
      if (rounds == 12) std::this_thread::yield();
    }
    other.join();
    if (rounds == 13) std::abort();
  };
  EXPECT_EQ(plait::explore({.replay = "plait1-02fKMxw_h6wOMu2wEUH-244000c19212CLCLq"}, spin_and_yield).kind,
            "assertion");
}

TEST(Explore, PassesAReplayThatFitsAndNoLongerFails) {
  bool buggy = true;
  const auto body = [&] {
    if (second_thread_wins() && buggy) std::abort();
  };
  const plait::Result found = plait::explore({}, body);
  buggy = false;
  const plait::Result again = plait::explore({.replay = found.token}, body);
  EXPECT_EQ(again.verdict, plait::Verdict::passed) << again.report;
  EXPECT_THAT(again.report, HasSubstr("fits the program, and does not fail"));
}

TEST(Explore, RefusesASearchInsideAnExecution) {
  const plait::Result result = plait::explore({}, [] { (void)plait::explore({}, [] {}); });
  EXPECT_EQ(result.verdict, plait::Verdict::error);
  EXPECT_THAT(result.report, HasSubstr("inside an execution"));
}

TEST(Explore, SpendsNoBudgetWhereThereIsNothingToDecide) {
  EXPECT_EQ(plait::explore({.strategy = "random"}, [] {}).executions, 100);
  EXPECT_GT(plait::explore({.strategy = "random"}, [] { plait::choose(2); }).executions, 10'000);
}

TEST(Explore, DividesExecutionsAmongJobs) {
  const plait::Result result = plait::explore({.strategy = "random", .executions = 101, .jobs = 2}, [] {
    plait::observe("runs", "one");
    lock_twice_in_two_threads(false);
  });
  EXPECT_EQ(result.executions, 101U);
  EXPECT_EQ(result.observations.at("runs").at("one"), 101U);
}

}  // namespace
