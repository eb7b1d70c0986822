// A failure's story is cut down to what it needs.
#include <gmock/gmock.h>

#include "subjects.hpp"

namespace plait::test {
namespace {

TEST(Shrinking, CutsALongRandomRunDownToAShortStory) {
  for (const bool numbered : {false, true}) {
    const Result result = explore({.strategy = "random", .endless = true, .max_steps = 200'000},
                                  [&] { endless_buffer(3, 2, 2, numbered); });
    ASSERT_EQ(result.kind, "deadlock");
    EXPECT_LE(critical_sections(result), 35);
  }
}

TEST(Shrinking, LeavesOnlyTheThreadsAndStepsThatTheFailureNeeds) {
  const auto crowd = [] {
    std::atomic<int> inside = 0;
    std::vector<std::thread> threads(6);
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        for (int round = 0; round < 8; ++round, --inside) {
          if (++inside == 3) std::abort();
        }
      });
    }
    for (std::thread& thread : threads) thread.join();
  };
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Result result = explore({.strategy = "random", .seed = seed}, crowd);
    EXPECT_EQ(count_in_events(result, "spawn"), 3) << result.report;
    EXPECT_EQ(count_in_events(result, "update"), 3) << result.report;
  }
}

TEST(Shrinking, LeavesOnePreemptionOfManyInALostUpdate) {
  const auto count_carelessly = [] {
    std::atomic<int> count = 0;
    const auto add = [&] {
      for (int round = 0; round < 20; ++round) count = count + 1;
    };
    in_parallel(add, add, add);
    if (count != 60) std::abort();
  };
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const Result result = explore({.strategy = "random", .seed = seed}, count_carelessly);
    EXPECT_EQ(count_in_events(result, "preempts"), 1) << result.report;
  }
}

}  // namespace
}  // namespace plait::test
