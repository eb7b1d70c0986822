// Failures whose first explanation to hand would be the wrong one.
#include <gmock/gmock.h>
#include <pthread.h>

#include <atomic>
#include <plait/plait.hpp>
#include <thread>

namespace {

using testing::HasSubstr;

TEST(Causes, ARaceAfterAStaleReadIsNotBlamedOnACounter) {
  const plait::Result result = plait::explore({.strategy = "dfs"}, [] {
    int data = 0;
    std::atomic<bool> is_in_use{false};
    std::atomic<int> requests{0};
    std::thread user([&] {
      is_in_use.store(true, std::memory_order_release);
      data = 1;
      is_in_use.store(false, std::memory_order_release);
      requests.fetch_add(1, std::memory_order_relaxed);
    });
    if (requests.load(std::memory_order_relaxed) == 1 && !is_in_use.load(std::memory_order_acquire)) data = 2;
    user.join();
  });
  EXPECT_THAT(result.report, HasSubstr("misses the store that would have ordered them"));
}

TEST(Causes, ALoopDoesNotWaitForWhatOnlyItChanges) {
  const plait::Result result = plait::explore({}, [] {
    std::atomic<int> head{0};
    std::atomic<int> tail{0};
    std::thread([&] { tail = 1; }).join();
    head = 1;
    for (bool is_empty = true; is_empty;) {
      const int first = head;
      is_empty = first == tail;
    }
  });
  EXPECT_THAT(result.report, HasSubstr("spins on tail, and nobody"));
}

TEST(Causes, ASecondReadLockWaitsBehindAWriter) {
  const plait::Result result = plait::explore({}, [] {
    pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_rwlock_rdlock(&lock);
    std::thread writer([&] {
      pthread_rwlock_wrlock(&lock);
      pthread_rwlock_unlock(&lock);
    });
    pthread_rwlock_rdlock(&lock);
    pthread_rwlock_unlock(&lock);
    pthread_rwlock_unlock(&lock);
    writer.join();
  });
  EXPECT_THAT(result.report, HasSubstr("for reading, but waits behind the writer T1 writer"));
}

}  // namespace
