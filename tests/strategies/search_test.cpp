// Each strategy finds what it should, and the exhaustive ones miss nothing.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <ucontext.h>

#include <cassert>
#include <span>

#include "outcomes.hpp"
#include "random_program.hpp"
#include "subjects.hpp"

namespace plait::test {
namespace {

using testing::HasSubstr;

TEST(Exhaustive, ReducedDfsAndStatesReachTheOutcomesOfPlainEnumeration) {
  const unsigned programs = property_count(96);
  unsigned compared = 0;
  for (unsigned seed = 0; seed < programs; ++seed) {
    const RandomProgram program(seed);
    const Options common{
        .executions = 30'000, .spurious = seed / 8 % 2, .memory_model = "sc", .shrink = false};
    Options plain = common;
    plain.strategy = "dfs";
    plain.preemptions = 1000;
    const Result expected = explore(plain, program);
    if (expected.verdict == Verdict::passed) continue;
    ASSERT_NE(expected.verdict, Verdict::error) << expected.report;
    ++compared;
    for (const auto& [strategy, jobs] : {std::pair("dfs", 1), std::pair("dfs", 3), std::pair("states", 1)}) {
      Options options = common;
      options.jobs = jobs;
      options.strategy = strategy;
      const Result result = explore(options, program);
      ASSERT_EQ(result.verdict, expected.verdict)
          << strategy << " on program " << seed << result.report << expected.report;
      if (result.ok()) {
        ASSERT_EQ(outcomes_of(result), outcomes_of(expected)) << strategy << " on program " << seed;
      }
    }
  }
  EXPECT_GT(compared, programs * 2 / 3);
}

TEST(Dfs, RunsEachOrderOfCriticalSectionsOnce) {
  const Result shared = explore({.strategy = "dfs"}, [] { count_in_turns(3, true); });
  EXPECT_EQ(shared.verdict, Verdict::verified);
  EXPECT_EQ(shared.executions, 1680);  // 9! / (3! 3! 3!)
  const Result separate = explore({.strategy = "dfs"}, [] { count_in_turns(3, false); });
  EXPECT_EQ(separate.verdict, Verdict::verified);
  EXPECT_EQ(separate.executions, 1);
}

TEST(Dfs, JobsShareTheSearchOut) {
  const Result reduced = explore({.strategy = "dfs", .jobs = 2}, [] { count_in_turns(4, true); });
  EXPECT_EQ(reduced.verdict, Verdict::verified);
  EXPECT_GE(reduced.completed, 34650);  // 12! / (4! 4! 4!)
  EXPECT_LE(reduced.completed, 34650 * 5 / 4);
  const auto order = [] {
    std::atomic<int> digits = 0;
    const auto append = [&](int digit) { return [&, digit] { digits = (digits * 4) + digit; }; };
    in_parallel(append(1), append(2), append(3));
    observe("digits", digits.load());
  };
  const Result bounded = explore({.strategy = "dfs", .preemptions = 1, .jobs = 2}, order);
  EXPECT_EQ(bounded.verdict, Verdict::verified);
  EXPECT_EQ(outcomes_of(bounded), outcomes_of(explore({.strategy = "dfs", .preemptions = 1}, order)));
}

TEST(Dfs, SaysVerifiedOnlyWhenItHasFinished) {
  EXPECT_EQ(explore({.strategy = "dfs", .executions = 1679}, [] { count_in_turns(3, true); }).verdict,
            Verdict::passed);
}

TEST(Dfs, StatesThePreemptionBoundThatHidesABug) {
  const Result bounded = explore({.strategy = "dfs", .preemptions = 0}, lose_an_update);
  EXPECT_EQ(bounded.verdict, Verdict::verified);
  EXPECT_THAT(bounded.report, HasSubstr("preemptions: at most 0"));
  EXPECT_EQ(explore({.strategy = "dfs", .preemptions = 1}, lose_an_update).kind, "assertion");
}

TEST(Dfs, FindsTheRaceBehindAWaitOnAnyAtomic) {
  const Result result = explore({.strategy = "dfs"}, [] {
    int data = 0;
    std::atomic<bool> is_ready{false};
    const auto publish = [&] {
      data = 1;
      is_ready.store(true, std::memory_order_relaxed);
      is_ready.notify_one();
    };
    in_parallel(publish, [&] {
      is_ready.wait(false);
      observe("data", data);
    });
  });
  EXPECT_EQ(result.kind, "data-race");
}

TEST(States, FollowsAThreadOntoAnotherStack) {
  const Result result = explore({.strategy = "states"}, [] {
    static std::atomic<int> last{0};
    std::vector<char> stack(1 << 16);
    ucontext_t back{};
    ucontext_t inner{};
    getcontext(&inner);
    inner.uc_stack = {stack.data(), 0, stack.size()};
    inner.uc_link = &back;
    makecontext(&inner, [] { last = 1; }, 0);
    in_parallel([&] { swapcontext(&back, &inner); }, [] { last = 2; });
    observe("last", last.load());
  });
  EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
  EXPECT_EQ(outcomes_of(result), (Outcomes{"1", "2"}));
}

TEST(Frames, BelowAFibersLocalStackAreAlive) {
  static std::thread* reader = nullptr;
  const auto lend_a_local = [] [[gnu::noinline]] (std::span<char> stack) {
    int local = 1;
    std::thread thread([&local] { observe("local", local); });
    reader = &thread;
    ucontext_t back{};
    ucontext_t inner{};
    getcontext(&inner);
    inner.uc_stack = {stack.data(), 0, stack.size()};
    inner.uc_link = &back;
    makecontext(&inner, [] { reader->join(); }, 0);
    swapcontext(&back, &inner);
  };
  const Result result = explore({}, [&] {
    char stack[1 << 16];
    lend_a_local(stack);
  });
  EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
}

TEST(Auto, VerifiesASmallProgramAndStops) {
  const Result result = explore({}, [] { count_in_turns(1, true); });
  EXPECT_EQ(result.verdict, Verdict::verified);
  EXPECT_LT(result.executions, 100);
}

TEST(Auto, DoesNotTrustTheReductionWithTheLibrarysOwnState) {
  const Result result = explore({}, [] {
    const auto draw = [] { return std::rand(); };  // NOLINT(*-msc*,*-mt-unsafe)
    std::srand(1);                                 // NOLINT(*-msc*)
    const int first = draw();
    std::srand(1);  // NOLINT(*-msc*)
    in_parallel(
        [&] {
          if (draw() != first) std::abort();
        },
        draw);
  });
  EXPECT_EQ(result.kind, "assertion");
}

class EveryStrategy : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, EveryStrategy,
                         testing::Values("auto", "random", "pct", "pos", "surw", "guided", "dfs", "states"));

TEST_P(EveryStrategy, FindsALostUpdateTheSameWayTwice) {
  const Result result = explore({.strategy = GetParam()}, lose_an_update);
  EXPECT_EQ(result.kind, "assertion");
  const Result again = explore({.strategy = GetParam()}, lose_an_update);
  EXPECT_EQ(again.executions, result.executions);
  EXPECT_EQ(again.steps, result.steps);
}

TEST_P(EveryStrategy, FindsTheDeadlockOfATooSmallBufferOnly) {
  const Options options{
      .strategy = GetParam(), .executions = 1500, .endless = true, .max_steps = 200, .spurious = 0};
  EXPECT_EQ(explore(options, [] { endless_buffer(2, 1, 1); }).kind, "deadlock");
  EXPECT_TRUE(explore(options, [] { endless_buffer(2, 1, 2); }).ok());
}

TEST_P(EveryStrategy, LetsAPolledThreadRun) {
  const Result result = explore({.strategy = GetParam(), .executions = 50}, [] {
    std::mutex mutex;
    bool done = false;
    const auto is_done = [&] {
      const std::lock_guard held(mutex);
      return done;
    };
    in_parallel(
        [&] {
          while (!is_done()) {
          }
        },
        [&] {
          const std::lock_guard held(mutex);
          done = true;
        });
  });
  EXPECT_TRUE(result.ok()) << result.report;
}

TEST(Auto, HoldsAHundredLikeThreadsOnOneSideOfALine) {
  const auto setters = [] {
    std::atomic<bool> first = false;
    std::atomic<bool> second = false;
    std::vector<std::thread> threads(100);
    for (std::thread& setter : threads) setter = std::thread([&] { first = true, second = true; });
    threads.emplace_back([&] {
      if (first && !second) std::abort();
    });
    for (std::thread& thread : threads) thread.join();
  };
  // What one seed draws depends on the addresses of the code, so only the median holds for every build.
  constexpr std::uint64_t kSeeds = 31;
  std::uint64_t found = 0;
  for (std::uint64_t seed = 1; seed <= kSeeds; ++seed) {
    found += explore({.seed = seed, .executions = 200, .shrink = false}, setters).kind == "assertion" ? 1 : 0;
  }
  EXPECT_GT(found, kSeeds / 2);
}

TEST(Auto, ClimbsTheBufferLadder) {
  EXPECT_EQ(explore({.endless = true, .shrink = false}, [] { endless_buffer(5, 4, 4); }).kind, "deadlock");
}

TEST(States, GivesTheShortestDeadlockOrAProof) {
  const Options options{.strategy = "states", .endless = true, .spurious = 0};
  EXPECT_EQ(critical_sections(explore(options, [] { endless_buffer(3, 2, 2); })), 23);
  const Result safe = explore(options, [] { endless_buffer(2, 2, 2); });
  EXPECT_EQ(safe.verdict, Verdict::verified);
  EXPECT_GT(safe.states, 0);
}

TEST(States, StopsAtTheMemoryLimitWithNoProof) {
  const Result result = explore({.strategy = "states", .endless = true, .memory_limit = 8 << 20},
                                [] { endless_buffer(1, 1, 1, true); });
  EXPECT_EQ(result.verdict, Verdict::passed);
  EXPECT_THAT(result.report, HasSubstr("memory limit"));
}

TEST(States, SaysWhenAProofRestsOnAView) {
  const Result result = explore({.strategy = "states", .endless = true}, [] {
    std::atomic<unsigned> ticks = 0;
    const auto parity = view([&] { return ticks % 2; });
    in_parallel(
        [&] {
          for (;;) ++ticks;
        },
        [&] {
          for (;;) ticks += 2;
        });
  });
  EXPECT_EQ(result.verdict, Verdict::verified);
  EXPECT_THAT(result.report, HasSubstr("view"));
}

TEST(States, FindsALoopThatCanNeverEnd) {
  const Result result = explore({.strategy = "states", .max_steps = 2000}, [] {
    std::mutex mutex;
    int turn = 0;
    const auto read = [&] {
      const std::lock_guard held(mutex);
      return turn;
    };
    const auto write = [&](int value) {
      const std::lock_guard held(mutex);
      turn = value;
    };
    in_parallel(
        [&] {
          for (write(1); read() != 1;) {
          }
        },
        [&] { write(2); });
  });
  EXPECT_EQ(result.kind, "livelock") << result.report;
}

Result check_exclusion(const char* strategy, bool atomically) {
  return explore({.strategy = strategy, .executions = 5000}, [&] {
    std::atomic<bool> taken = false;
    std::atomic<int> inside = 0;
    const auto exclusion = invariant("one thread at a time", [&] { return inside <= 1; });
    const auto enter = [&] {
      if (atomically ? taken.exchange(true) : taken.load()) return;
      taken = true;
      ++inside;
      --inside;
    };
    in_parallel(enter, enter);
  });
}

TEST(Invariant, IsCheckedInEveryState) {
  for (const char* strategy : {"states", "dfs", "auto"}) {
    EXPECT_THAT(check_exclusion(strategy, false).report, HasSubstr("\"one thread at a time\" does not hold"))
        << strategy;
    EXPECT_TRUE(check_exclusion(strategy, true).ok()) << strategy;
  }
}

}  // namespace
}  // namespace plait::test
