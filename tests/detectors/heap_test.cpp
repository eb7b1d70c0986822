// Heap errors and leaks: each is found, and its near miss is left alone.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>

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

TEST(Heap, UseAfterFreeShowsInALoopOfReadsInACrowd) {
  const auto free_in_round = [](int last) {
    make_a_crowd();
    const int* block = escape(new int(1));
    for (int round = 0; round < 6; ++round) {
      std::this_thread::yield();
      racy_peek(*block);
      if (round == last) delete escape(block);
    }
  };
  EXPECT_EQ(failure_of([&] { free_in_round(4); }), "use-after-free");
  EXPECT_EQ(failure_of([&] { free_in_round(5); }), "none");
}

// There, the next block gets the freed one's place in the race detector at once.
TEST(Heap, UseAfterFreeShowsAmongManyThreadsThatFreeMuch) {
  const auto use = [](int reads, bool in_time) {
    make_a_crowd();
    churn(5000);
    const int* block = make_block();
    const int* alias = escape(block);
    for (int read = 0; read < reads; ++read) racy_peek(*alias);
    if (!in_time) drop_block(block);
    const std::unique_ptr<int> next(make_block());
    static_cast<void>(*static_cast<volatile int*>(next.get()));
    racy_peek(*alias);
    if (in_time) drop_block(block);
  };
  for (const int reads : {1, 3}) {
    EXPECT_EQ(failure_of([&] { use(reads, false); }), "use-after-free") << reads;
    EXPECT_EQ(failure_of([&] { use(reads, true); }), "none") << reads;
  }
}

TEST(Heap, EachOfManyThreadsHasItsFreedBlocksWatched) {
  const auto use = [](bool in_time) {
    const int* blocks[40] = {};
    std::jthread makers[40];
    for (int i = 0; i < 40; ++i) makers[i] = std::jthread([&blocks, i] { blocks[i] = make_block(); });
    for (std::jthread& maker : makers) maker.join();
    for (int i = 0; i < 39; ++i) drop_block(blocks[i]);
    racy_peek(*blocks[in_time ? 39 : 38]);
    drop_block(blocks[39]);
  };
  EXPECT_EQ(failure_of([&] { use(false); }), "use-after-free");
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

[[gnu::noinline]] void lend_a_local(std::jthread& borrower, bool waits) {
  // Far enough down that no later call reaches it.
  int locals[256] = {};
  borrower = std::jthread(racy_peek, std::cref(*escape(locals)));
  if (waits) borrower.join();
}

TEST(Frames, MustOutliveTheThreadsThatUseThem) {
  const auto lend = [](bool waits) {
    std::jthread borrower;
    lend_a_local(borrower, waits);
  };
  const Result found = check([&] { lend(false); });
  EXPECT_THAT(found.report, testing::HasSubstr("a local of T0, whose function has returned"));
  EXPECT_EQ(failure_of([&] { lend(false); }, {.replay = found.token}), "use-after-free");
  EXPECT_EQ(failure_of([&] { lend(true); }), "none");
}

TEST(Frames, AndThreadLocalsEndWithTheirThread) {
  EXPECT_EQ(failure_of([] {
              const int* published = nullptr;
              std::thread([&] {
                thread_local int own = 0;
                published = &own;
              }).join();
              racy_peek(*published);
            }),
            "use-after-free");
}

TEST(Frames, ThatAnotherThreadHasSmashedStillGiveAReport) {
  const Result found = check(
      [] {
        const auto top = static_cast<char*>(__builtin_frame_address(0));
        std::thread([top] {
          std::this_thread::sleep_for(std::chrono::seconds(1));
          std::memset(top - 4096, 0xff, 4096);
          std::abort();
        }).join();
      },
      {.strategy = "random", .races = "ignore"});
  EXPECT_EQ(found.kind, "assertion") << found.report;
}

}  // namespace
}  // namespace plait::test
