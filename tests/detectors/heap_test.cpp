// Heap errors and leaks: each is found, and its near miss is left alone.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "checks.hpp"
#include "outcomes.hpp"

namespace plait::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

[[gnu::noinline]] int* make_block() { return escape(new int(0)); }
[[gnu::noinline]] void drop_block(const int* block) {
  delete block;
  escape(&block);
}

TEST(Heap, UseAfterFreeShowsWhereTheBlockCameAndWent) {
  const auto use = [](bool in_time) {
    int* block = make_block();
    int* alias = escape(block);
    if (in_time) racy_peek(*alias);
    drop_block(block);
    if (!in_time) racy_peek(*alias);
  };
  const Result result = check([&] { use(false); });
  EXPECT_EQ(result.kind, "use-after-free");
  EXPECT_THAT(result.report, AllOf(HasSubstr("make_block"), HasSubstr("drop_block")));
  EXPECT_EQ(failure_of([&] { use(true); }), "none");
}

TEST(Heap, AMutexMustOutliveItsLastUnlock) {
  const auto finish = [](bool waits_for_the_lock) {
    auto mutex = std::make_unique<std::mutex>();
    std::atomic<bool> done = false;
    in_parallel(
        [&done, lock = mutex.get()] {
          const std::lock_guard held(*lock);
          done = true;
        },
        [&] {
          done.wait(false);
          if (waits_for_the_lock) const std::lock_guard lock(*mutex);
          mutex.reset();
        },
        [&] {
          while (!done) {
          }
          done.notify_all();
        });
  };
  EXPECT_EQ(failure_of([&] { finish(false); }), "use-after-free");
  EXPECT_EQ(failure_of([&] { finish(true); }), "none");
}

TEST(Heap, ABlockMayBeFreedOnlyOnce) {
  const auto release_both = [](bool atomically) {
    std::atomic<int*> owner = make_block();
    const auto release = [&] {
      const int* block = atomically ? owner.exchange(nullptr) : owner.load();
      owner = nullptr;
      drop_block(block);
    };
    in_parallel(release, release);
  };
  EXPECT_EQ(failure_of([&] { release_both(false); }), "double-free");
  EXPECT_EQ(failure_of([&] { release_both(true); }), "none");
}

TEST(Leaks, AreBlocksThatNothingPointsTo) {
  static std::atomic<int*> kept = nullptr;
  const auto install = [](bool atomically) {
    const auto attempt = [&] {
      if (kept != nullptr) return;
      int* block = make_block();
      if (atomically) {
        drop_block(kept.exchange(block));
      } else {
        kept = block;
      }
    };
    in_parallel(attempt, attempt);
  };
  EXPECT_THAT(check([&] { install(false); }, {.leaks = true}).report,
              AllOf(HasSubstr("nothing points to"), HasSubstr("make_block")));
  EXPECT_EQ(failure_of([&] { install(true); }, {.leaks = true}), "none");
  EXPECT_EQ(failure_of([&] { install(false); }), "none");
}

}  // namespace
}  // namespace plait::test
