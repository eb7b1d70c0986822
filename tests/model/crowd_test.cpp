// Many threads that wait for one thing.
#include <gtest/gtest.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "outcomes.hpp"

namespace plait::test {
namespace {

using namespace std::chrono_literals;

TEST(Crowds, OfSpinnersLeaveStepsToTheThreadThatTheyWaitFor) {
  constexpr int kSpinners = 1500;
  constexpr int kWork = 20'000;
  const Result result = explore({.strategy = "random", .executions = 1}, [] {
    std::atomic<bool> is_done{false};
    std::atomic<int> work{0};
    std::vector<std::jthread> spinners(kSpinners);
    for (std::jthread& spinner : spinners) {
      spinner = std::jthread([&] {
        while (!is_done) {
        }
      });
    }
    for (int i = 0; i < kWork; ++i) ++work;
    is_done = true;
  });
  EXPECT_TRUE(result.ok()) << result.report;
  EXPECT_LT(result.steps, 10 * kWork);
}

// Some sections end in the step that began them, and others hold one lock or two across a scheduling point.
TEST(Crowds, TakeTurnsAtTheirLocks) {
  constexpr int kThreads = 150;
  constexpr int kRounds = 30;
  const auto take_turns = [] {
    std::mutex outer;
    std::mutex inner;
    std::condition_variable changed;
    int arrived = 0;
    int counts[2] = {};
    const auto add_one = [](int& count, bool pauses) {
      const int before = count;
      if (pauses) std::this_thread::yield();
      count = before + 1;
    };
    const auto work = [&](int number) {
      std::unique_lock lock(outer);
      if (++arrived == kThreads) changed.notify_all();
      changed.wait(lock, [&] { return arrived == kThreads; });
      lock.unlock();
      for (int round = number; round < number + kRounds; ++round) {
        if (round % 2 == 0) lock.lock();
        if (lock.owns_lock()) add_one(counts[0], round % 3 == 0);
        const std::lock_guard second(inner);
        if (lock.owns_lock()) lock.unlock();
        add_one(counts[1], round % 5 == 0);
      }
    };
    std::vector<std::jthread> threads(kThreads);
    for (int number = 0; number < kThreads; ++number) threads[number] = std::jthread(work, number);
    threads.clear();
    if (counts[0] != kThreads * kRounds / 2 || counts[1] != kThreads * kRounds) std::abort();
  };
  for (const char* strategy : {"random", "pos"}) {
    const Result result = explore({.strategy = strategy, .executions = 20}, take_turns);
    EXPECT_TRUE(result.ok()) << result.report;
  }
}

// One thread gets far ahead of another much more often if their steps do not race.
TEST(Crowds, LeavePosTheOddsThatItHasAmongFew) {
  constexpr int kExecutions = 1500;
  const auto share_of_long_leads = [](int idlers, bool races) {
    Result result = explore({.strategy = "pos", .executions = kExecutions, .spurious = 0}, [=] {
      std::vector<std::jthread> crowd(idlers);
      for (std::jthread& idler : crowd) idler = std::jthread([] {});
      crowd.clear();
      std::atomic<int> shared{0};
      std::atomic<int> own{0};
      const auto lag = [&] {
        const int first = shared++;
        for (int step = 0; step < 3; ++step) ++(races ? shared : own);
        observe("lead", shared++ - first > 16 ? "long" : "short");
      };
      const auto lead = [&] {
        for (int step = 0; step < 60; ++step) ++shared;
      };
      in_parallel(lag, lead);
    });
    EXPECT_TRUE(result.ok()) << result.report;
    return static_cast<double>(result.observations["lead"]["long"]) / kExecutions;
  };
  const double apart = share_of_long_leads(0, false);
  const double racing = share_of_long_leads(0, true);
  EXPECT_GT(apart, racing + 0.08);
  EXPECT_NEAR(share_of_long_leads(70, false), apart, 0.04);
  EXPECT_NEAR(share_of_long_leads(70, true), racing, 0.02);
}

// Some leave by a timeout between two notifications, and others come.
TEST(Crowds, LoseAnyOneWaiterToEachNotification) {
  constexpr int kWaiters = 30;
  const Options options{.strategy = "random", .executions = 600, .spurious = 0, .time_skip = 0};
  const Result result = explore(options, [] {
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<int> woken;
    std::vector<std::jthread> waiters;
    const auto wait = [&](int number, std::chrono::hours patience) {
      std::unique_lock lock(mutex);
      if (changed.wait_for(lock, patience) == std::cv_status::no_timeout) woken.push_back(number);
    };
    for (int number = 0; number < kWaiters; ++number) {
      waiters.emplace_back(wait, number, 1000h);
      waiters.emplace_back(wait, -1, (4 * number * 1h) + 1h);
      std::this_thread::sleep_for(1s);
    }
    for (std::size_t round = 0; round < 8; ++round) {
      changed.notify_one();
      std::this_thread::sleep_for(1h);
      const std::lock_guard lock(mutex);
      if (woken.size() != round + 1) std::abort();
    }
    observe("last", woken.back());
    changed.notify_all();
  });
  ASSERT_TRUE(result.ok()) << result.report;
  EXPECT_EQ(outcomes_of(result).size(), kWaiters + 1);
}

TEST(Crowds, AtAnotherPrimitiveIgnoreALateFutexWake) {
  const Result result = explore({.strategy = "random", .executions = 50}, [] {
    pthread_barrier_t both;
    pthread_barrier_init(&both, nullptr, 2);
    const std::jthread other([&] { pthread_barrier_wait(&both); });
    observe("woken", syscall(SYS_futex, &both, FUTEX_WAKE_PRIVATE, 1));
    pthread_barrier_wait(&both);
  });
  ASSERT_TRUE(result.ok()) << result.report;
  EXPECT_EQ(outcomes_of(result), Outcomes{"0"});
}

}  // namespace
}  // namespace plait::test
