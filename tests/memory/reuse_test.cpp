// The fast reset reuses a program's set-up and the race detector's shadow. A fork for each execution reuses
// nothing, and must find the same.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <atomic>
#include <cstring>
#include <mutex>
#include <random>
#include <vector>

#include "outcomes.hpp"

namespace plait::test {
namespace {

constexpr std::size_t kBytes = 4096;

// Uses a block under a lock, in many shapes, but now and then takes the wrong lock.
class Program {
 public:
  explicit Program(unsigned seed) : seed_(seed) {}

  void run() {
    use(seed_, false);
    in_parallel([this] { work(1); }, [this] { work(2); }, [this] { work(3); });
  }

 private:
  template <class Word>
  void use_word(std::size_t place, bool writes) {
    volatile Word* word = reinterpret_cast<Word*>(block_.data()) + (place / sizeof(Word));
    const Word value = writes ? 0 : *word;
    if (writes) *word = value;
  }

  void use(unsigned luck, bool writes) {
    const std::size_t place = (luck / 16 % 16) + (luck % 3 == 0 ? kBytes / 2 : 0);
    switch (luck % 16) {
      case 0: std::vector<char>(kBytes).swap(block_); break;
      case 1: std::memset(block_.data() + (place / 2), 1, (kBytes / 2) + (luck % 64)); break;
      case 2: std::atomic_ref(reinterpret_cast<int*>(block_.data())[place / 4]).fetch_add(1); break;
      case 3:
      case 4: use_word<char>(place, writes); break;
      case 5:
      case 6:
      case 7: use_word<long>(place, writes); break;
      default: use_word<int>(place, writes);
    }
  }

  void work(unsigned number) {
    std::minstd_rand random((4 * seed_) + number);
    for (int round = 0; round < 6; ++round) {
      const bool slips = plait::choose(150) == 0;
      const std::lock_guard lock(locks_[slips ? 1 : 0]);
      const unsigned luck = random() / 8;
      // Half of the programs never sweep a range.
      use(seed_ % 2 == 0 && luck % 16 < 2 ? luck + 2 : luck, random() % 4 == 0);
    }
  }

  unsigned seed_;
  std::mutex locks_[2];
  std::vector<char> block_ = std::vector<char>(kBytes);
};

TEST(Reuse, FindsWhatFreshProcessesFindInTheSameExecution) {
  unsigned late_failures = 0;
  for (unsigned seed = 1; seed <= property_count(24); ++seed) {
    const auto search = [seed](const char* reset) {
      return explore({.strategy = "random", .seed = seed, .executions = 100, .reset = reset, .shrink = false},
                     [seed] { Program(seed).run(); });
    };
    const Result fast = search("auto");
    const Result fresh = search("fork");
    ASSERT_NE(fast.verdict, Verdict::error) << fast.report;
    ASSERT_EQ(std::tie(fast.kind, fast.executions, fast.steps),
              std::tie(fresh.kind, fresh.executions, fresh.steps))
        << "seed " << seed << "\n"
        << fast.report << fresh.report;
    late_failures += !fast.ok() && fast.executions > 8 ? 1 : 0;
  }
  EXPECT_GE(late_failures, 5);
}

// Each execution uses other words of a table, which it then frees.
TEST(Reuse, TakesNoMoreMemoryForALongerSearch) {
  const auto largest_process_after = [](std::uint64_t executions) {
    const Result result = explore({.strategy = "random", .executions = executions}, [] {
      constexpr std::uint32_t kWords = 1 << 20;
      auto* table = static_cast<volatile long*>(std::malloc(kWords * sizeof(long)));
      const std::uint32_t first = plait::choose(kWords / 8);
      for (std::uint32_t i = 0; i < 100; ++i) static_cast<void>(table[(first + i) * 8 % kWords]);
      std::free(const_cast<long*>(table));
    });
    EXPECT_TRUE(result.ok()) << result.report;
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
  };
  const long early = largest_process_after(200);
  EXPECT_LT(largest_process_after(2000), early * 3 / 2);
}

}  // namespace
}  // namespace plait::test
