// The fast reset reuses a program's set-up and the race detector's shadow. A fork for each execution reuses
// nothing, and must find the same.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <random>
#include <ranges>
#include <vector>

#include "outcomes.hpp"

namespace plait::test {
namespace {

constexpr std::size_t kBytes = 4096;
constexpr int kManyBlocks = 4200;

// Uses a block under a lock, in many shapes, but now and then takes the wrong lock.
class Program {
 public:
  explicit Program(unsigned seed) : seed_(seed) {}

  // Some have more threads than a clock has places for. Some free so much that the shadow is recycled, in the
  // set-up or after it.
  void run() {
    if (seed_ % 7 == 0) churn(kManyBlocks);
    use(seed_, false);
    std::vector<std::jthread> idlers(seed_ % 3 == 0 ? 12 : 0);
    for (std::jthread& idler : idlers) idler = std::jthread([] {});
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
      if (seed_ % 5 == 0 && plait::choose(30) == 0) churn(kManyBlocks);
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

// The free of `block` asks about a spent use only in some executions, and a question takes scratch memory.
// The stream's lock lies there too, and sleep sets must know it again.
TEST(Reuse, HidesNoOrderFromAProofAmongManyThreads) {
  const Result result = explore({.strategy = "dfs"}, [] {
    auto* block = static_cast<volatile long*>(std::malloc(kBytes / 8));
    *block = 1;
    const auto idle = [](void* /*nothing*/) -> void* { return nullptr; };
    const auto read = [](void* word) -> void* {
      return *static_cast<volatile long*>(word) == 0 ? word : nullptr;
    };
    const auto start = [&](void* (*routine)(void*)) {
      pthread_t thread{};
      pthread_create(&thread, nullptr, routine, const_cast<long*>(block));
      return thread;
    };
    pthread_t idlers[10];
    for (pthread_t& idler : idlers) idler = start(idle);
    const pthread_t reader = start(read);
    const pthread_t last = start(idle);
    pthread_join(reader, nullptr);
    *block = 2;
    pthread_join(last, nullptr);
    std::free(const_cast<long*>(block));
    for (const pthread_t idler : idlers | std::views::reverse) pthread_join(idler, nullptr);

    int first = 0;
    const auto claim = [&](int number) {
      flockfile(stdout);
      first = first != 0 ? first : number;
      funlockfile(stdout);
    };
    claim(0);
    in_parallel([&] { claim(1); }, [&] { claim(2); });
    observe("first", first);

    // Two large blocks end its rest, so this leaves other uses in its shadow for the next execution.
    for (int i = 0; i < 2; ++i) {
      void* volatile large = std::malloc(20 << 20);
      std::free(large);
    }
    const volatile long* old = block;
    block = static_cast<volatile long*>(std::malloc(kBytes / 8));
    if (block != old) std::abort();
    *block = 3;
    static_cast<void>(read(const_cast<long*>(block)));
    pthread_join(start(read), nullptr);
  });
  EXPECT_EQ(result.verdict, Verdict::verified);
  EXPECT_EQ(outcomes_of(result), (Outcomes{"1", "2"})) << result.report;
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
