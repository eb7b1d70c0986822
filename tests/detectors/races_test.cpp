// Data races: each is found, and its near miss is left alone.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <atomic>
#include <cstring>
#include <fstream>
#include <future>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "checks.hpp"
#include "outcomes.hpp"
#include "precompiled_lock.hpp"

extern "C" {
void __tsan_acquire(void* address);
void __tsan_release(void* address);
void AnnotateBenignRaceSized(const char* file, int line, const volatile void* address, std::size_t size,
                             const char* why);
}

namespace plait::test {
namespace {

using enum std::memory_order;
using testing::AllOf;
using testing::HasSubstr;

void increment_and_peek() {
  int count = 0;
  in_parallel([&] { racy_increment(count); }, [&] { racy_peek(count); });
}

TEST(Races, ShowBothAccesses) {
  const Result result = check(increment_and_peek);
  EXPECT_EQ(result.kind, "data-race");
  EXPECT_THAT(result.report, AllOf(HasSubstr("racy_increment"), HasSubstr("racy_peek")));
  EXPECT_EQ(explore({.replay = result.token}, increment_and_peek).kind, "data-race");
}

TEST(Races, NeedAWriteAndSharedBytes) {
  EXPECT_EQ(failure_of([] {
              alignas(8) char bytes[3] = {};
              in_parallel([&] { bytes[0] = bytes[2]; }, [&] { bytes[1] = bytes[2]; });
            }),
            "none");
}

TEST(Races, AreNotExcusedByDifferentLocksOrBySharedOnes) {
  const auto with_locks = [](int second) {
    std::mutex mutexes[2];
    int count = 0;
    in_parallel(
        [&] {
          const std::lock_guard held(mutexes[0]);
          ++count;
        },
        [&] {
          const std::lock_guard held(mutexes[second]);
          ++count;
        });
  };
  EXPECT_EQ(failure_of([&] { with_locks(1); }), "data-race");
  EXPECT_EQ(failure_of([&] { with_locks(0); }), "none");
  EXPECT_EQ(failure_of([] {
              std::shared_mutex mutex;
              int count = 0;
              const auto add = [&] { std::shared_lock{mutex}, ++count; };
              in_parallel(add, add);
            }),
            "data-race");
}

void publish(std::memory_order writes, std::memory_order reads, std::memory_order fences = relaxed) {
  int data = 0;
  std::atomic<bool> ready = false;
  in_parallel(
      [&] {
        data = 1;
        std::atomic_thread_fence(fences);
        ready.store(true, writes);
      },
      [&] {
        if (!ready.load(reads)) return;
        std::atomic_thread_fence(fences);
        racy_peek(data);
      });
}

TEST(Races, AreFoundAmongManyThreads) {
  constexpr int kThreads = 80;
  constexpr int kRows = 16;
  const auto with_lock_of_last = [](int shift) {
    std::mutex mutexes[2];
    int rows[kRows] = {};
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int number = 0; number < kThreads; ++number) {
      threads.emplace_back([&, number] {
        for (int row = number; row < number + 4; ++row) {
          const std::lock_guard lock(mutexes[(row + (number == kThreads - 1 ? shift : 0)) % 2]);
          racy_increment(rows[row % kRows]);
        }
      });
    }
  };
  EXPECT_EQ(failure_of([&] { with_lock_of_last(1); }, {.shrink = false}), "data-race");
  EXPECT_EQ(failure_of([&] { with_lock_of_last(0); }), "none");
}

// The writer knows of every read but the last.
TEST(Races, AreFoundWithTheLastOfManyLikeReadsInACrowd) {
  const auto read_often = [](bool ends_under_lock, auto overwrite) {
    make_a_crowd();
    std::mutex mutex;
    std::atomic<bool> has_read{false};
    auto setting = std::make_unique<int>(1);
    const int& seen = *setting;
    in_parallel(
        [&] {
          for (int round = 0; round < 5; ++round) {
            std::unique_lock lock(mutex);
            if (round == 4 && !ends_under_lock) lock.unlock();
            racy_peek(seen);
          }
          has_read.store(true, relaxed);
        },
        [&] {
          while (!has_read.load(relaxed)) std::this_thread::yield();
          const std::lock_guard lock(mutex);
          overwrite(setting);
        });
  };
  const auto writes = [](std::unique_ptr<int>& setting) { racy_increment(*setting); };
  const auto frees = [](std::unique_ptr<int>& setting) { setting.reset(); };
  EXPECT_EQ(failure_of([&] { read_often(false, writes); }), "data-race");
  EXPECT_EQ(failure_of([&] { read_often(true, writes); }), "none");
  EXPECT_EQ(failure_of([&] { read_often(false, frees); }), "data-race");
  EXPECT_EQ(failure_of([&] { read_often(true, frees); }), "none");
}

TEST(Races, OutlastTheRecyclingOfFreedMemory) {
  const auto with_churn = [](bool is_shared, bool is_crowded) {
    if (is_crowded) make_a_crowd();
    const auto counts = std::make_unique<int[]>(2);
    const auto work = [](int& count) {
      churn(5000);
      racy_increment(count);
      churn(5000);
    };
    in_parallel([&] { work(counts[0]); }, [&] { work(counts[is_shared ? 0 : 1]); });
  };
  for (const bool is_crowded : {false, true}) {
    EXPECT_EQ(failure_of([&] { with_churn(true, is_crowded); }), "data-race");
    EXPECT_EQ(failure_of([&] { with_churn(false, is_crowded); }), "none");
  }
}

TEST(Races, NameTheOrderThatIsMissing) {
  EXPECT_THAT(check([] { publish(relaxed, acquire); }).report, HasSubstr("store that needs release"));
  EXPECT_THAT(check([] { publish(release, relaxed); }).report, HasSubstr("load that needs acquire"));
  EXPECT_EQ(failure_of([] { publish(release, acquire); }), "none");
  EXPECT_EQ(failure_of([] { publish(relaxed, relaxed, acq_rel); }), "none");
}

TEST(Races, AreNotExcusedByASleepOrAFailedTryLock) {
  const auto after_a_sleep = [](bool joins) {
    int count = 0;
    std::jthread writer(racy_increment, std::ref(count));
    std::this_thread::sleep_for(std::chrono::seconds(1));
    if (joins) writer.join();
    racy_peek(count);
  };
  EXPECT_EQ(failure_of([&] { after_a_sleep(false); }), "data-race");
  EXPECT_EQ(failure_of([&] { after_a_sleep(true); }), "none");
  EXPECT_EQ(failure_of([] {
              int count = 0;
              std::mutex mutex;
              const auto write = [&] {
                racy_increment(count);
                const std::lock_guard lock(mutex);
                std::this_thread::yield();
              };
              in_parallel(write, [&] {
                if (!std::unique_lock(mutex, std::try_to_lock)) racy_peek(count);
              });
            }),
            "data-race");
}

TEST(Races, ReleaseSequencesGoOnOnlyThroughUpdates) {
  const auto relay = [](bool updates) {
    int data = 0;
    std::atomic<int> stage = 0;
    in_parallel(
        [&] {
          data = 1;
          stage.store(1, release);
          updates ? static_cast<void>(stage.fetch_add(1, relaxed)) : stage.store(2, relaxed);
        },
        [&] {
          if (stage.load(acquire) == 2) racy_peek(data);
        });
  };
  EXPECT_EQ(failure_of([&] { relay(true); }), "none");
  EXPECT_EQ(failure_of([&] { relay(false); }), "data-race");
}

TEST(Races, AStaticsGuardOrdersOnlyItsInitialisation) {
  const auto instance = []() -> int& {
    static int count = racy_peek(0);
    return count;
  };
  EXPECT_EQ(failure_of([&] { in_parallel([&] { racy_peek(instance()); }, [&] { racy_peek(instance()); }); }),
            "none");
  EXPECT_EQ(
      failure_of([&] { in_parallel([&] { racy_increment(instance()); }, [&] { racy_peek(instance()); }); }),
      "data-race");
}

TEST(Races, IncludeAVirtualCallDuringDestruction) {
  struct Base {
    virtual ~Base() { caller.join(); }
    virtual void call() {}
    std::thread caller;
  };
  struct Derived : Base {
    Derived() {
      caller = std::thread([this] { escape<Base>(this)->call(); });
    }
    void call() override {}
  };
  EXPECT_EQ(failure_of([] { const std::unique_ptr<Base> object(escape<Base>(new Derived)); }), "data-race");
}

TEST(Races, IncludeAFreeAfterARelaxedDecrement) {
  const auto share = [](std::memory_order order) {
    int* block = new int(0);
    std::atomic<int> holders = 2;
    const auto use = [&] {
      racy_peek(*block);
      if (holders.fetch_sub(1, order) == 1) delete block;
    };
    in_parallel(use, use);
  };
  EXPECT_EQ(failure_of([&] { share(relaxed); }), "data-race");
  EXPECT_EQ(failure_of([&] { share(acq_rel); }), "none");
}

TEST(Races, AreNotInWhatAPromisePublishesAtThreadExit) {
  EXPECT_EQ(failure_of([] {
              std::promise<int> promise;
              std::future<int> future = promise.get_future();
              const std::jthread setter([&] { promise.set_value_at_thread_exit(1); });
              std::this_thread::sleep_for(std::chrono::seconds(1));
              EXPECT_EQ(future.get(), 1);
            }),
            "none");
}

void use_precompiled_lock(bool also_outside) {
  PrecompiledLock lock;
  int guarded = 0;
  int stray = 0;
  std::atomic<int> statistic = 0;
  const auto work = [&] {
    {
      const std::lock_guard guard(lock);
      if (statistic.load(relaxed) != guarded++) std::abort();
      statistic.store(guarded, relaxed);
    }
    if (also_outside) racy_increment(stray);
    const std::lock_guard again(lock);
  };
  in_parallel(work, work);
}

TEST(Races, PrecompiledLocksRaiseNoAlarmAndHideNone) {
  EXPECT_EQ(check([] { use_precompiled_lock(false); }).verdict, Verdict::passed);
  EXPECT_THAT(check([] { use_precompiled_lock(true); }).report,
              AllOf(HasSubstr("race"), HasSubstr("racy_increment")));
}

TEST(Races, AnnotationsAreHonoured) {
  EXPECT_EQ(failure_of([] {
              int data = 0;
              std::atomic<bool> ready = false;
              in_parallel([&] { data = 1, __tsan_release(&data), ready.store(true, relaxed); },
                          [&] {
                            if (ready.load(relaxed)) __tsan_acquire(&data), racy_peek(data);
                          });
            }),
            "none");
  EXPECT_EQ(failure_of([] {
              int count = 0;
              AnnotateBenignRaceSized(__FILE__, __LINE__, &count, sizeof count, "only a statistic");
              in_parallel([&] { racy_increment(count); }, [&] { racy_increment(count); });
            }),
            "none");
}

std::string with_suppressions(const std::string& text) {
  const std::string path = testing::TempDir() + "plait-suppressions-" + std::to_string(getpid());
  std::ofstream(path) << text;
  std::string failure = failure_of(increment_and_peek, {.suppressions = path});
  std::remove(path.c_str());
  return failure;
}

TEST(Races, SuppressionFilesAreHonoured) {
  EXPECT_EQ(with_suppressions("race:racy_peek\n"), "none");
  EXPECT_EQ(with_suppressions("\xef\xbb\xbf# old code\r\n\r\ndeadlock:other\r\n  race:races_*.cpp$ \r\n"),
            "none");
  EXPECT_EQ(with_suppressions("race:^peek\n"), "data-race");
  EXPECT_THAT(with_suppressions("\nracy_peek\n"), HasSubstr("line 2"));
}

TEST(Races, AnExecutionThatMetASuppressedOneStillCounts) {
  const std::string path = testing::TempDir() + "plait-counted-" + std::to_string(getpid());
  std::ofstream(path) << "race:racy_peek";
  const Result result = check(increment_and_peek, {.strategy = "random", .suppressions = path});
  std::remove(path.c_str());
  EXPECT_GT(result.executions, 1000) << result.report;
}

TEST(Races, CanBeExploredForWhatTheyCause) {
  EXPECT_EQ(failure_of(increment_and_peek, {.races = "explore"}), "none");
  EXPECT_EQ(failure_of(
                [] {
                  int count = 0;
                  const auto add = [&] { count = racy_peek(count) + 1; };
                  in_parallel(add, add);
                  if (count != 2) std::abort();
                },
                {.races = "explore"}),
            "assertion");
}

}  // namespace
}  // namespace plait::test
