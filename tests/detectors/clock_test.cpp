// Vector clocks, against plain vectors.
#include <vector>

#include "scratch_fixture.hpp"
#include "support/random.hpp"
#include "twin_clock.hpp"

namespace plait {
namespace {

using Clocks = ScratchFixture;

// Threads that take locks, and now and then leave out a half, wake each other or overwrite a lock's clock.
class Crowd {
 public:
  Crowd(Random& random, std::uint32_t count)
      : random_(random),
        threads_(count, Twin(count)),
        locks_(random.any_scale(64), Twin(count)),
        odds_(random.any_scale(512)) {
    for (std::uint32_t i = 0; i < count; ++i) threads_[i].tick(i);
  }

  // Calls look(thread, lock) while the lock is held, and again afterwards.
  template <class Look>
  void step(Look look) {
    const std::uint32_t id = any_thread();
    Twin& thread = threads_[id];
    Twin& lock = locks_[random_.below(locks_.size())];
    if (!random_.one_in(odds_)) thread.join(lock);
    if (random_.one_in(odds_)) {
      const std::uint32_t other = any_thread();
      thread.join(threads_[other]);
      threads_[other].tick(other);
    }
    look(thread, lock);
    if (random_.one_in(4 * odds_)) lock = random_.one_in(2) ? Twin(threads_.size()) : thread;
    if (!random_.one_in(odds_)) lock.join(thread);
    thread.tick(id);
    look(thread, lock);
  }

  std::uint32_t any_thread() { return random_.below(threads_.size()); }

 private:
  Random& random_;
  std::vector<Twin> threads_;
  std::vector<Twin> locks_;
  std::uint64_t odds_;
};

std::uint32_t any_count(Random& random, std::uint64_t seed) {
  return 2 + random.below(seed % 10 == 0 ? 700 : seed % 2 == 0 ? 300 : 60);
}

TEST_F(Clocks, EqualPlainVectorsWhereverTheGraphIsSettled) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    ClockGraph& graph = begin_execution();
    Random random(seed);
    Crowd crowd(random, any_count(random, seed));
    for (std::uint64_t step = random.any_scale(2000) - 1; step > 0; --step) crowd.step([](Twin&, Twin&) {});
    graph.settle();
    bool agree = true;
    for (int step = 0; step < 500; ++step) {
      crowd.step([&](const Twin& thread, const Twin& lock) { agree &= thread.agrees() && lock.agrees(); });
      ASSERT_TRUE(agree) << "seed " << seed << ", step " << step;
    }
  }
}

TEST_F(Clocks, EqualPlainVectorsHoweverOftenTheyAreAsked) {
  int settled = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const ClockGraph& graph = begin_execution();
    Random random(seed);
    Crowd crowd(random, any_count(random, seed));
    // A larger graph may be searched for longer.
    for (int step = random.below(2000); step > 0; --step) crowd.step([](Twin&, Twin&) {});
    const std::uint64_t question_odds = random.any_scale(4096);
    bool agree = true;
    const auto ask = [&](const Twin& thread, const Twin& lock) {
      const Twin& asked = random.one_in(4) ? lock : thread;
      for (std::uint64_t left = random.one_in(question_odds) ? random.any_scale(8) : 0; left > 0; --left) {
        const std::uint32_t other = crowd.any_thread();
        agree &= asked.agrees_on(other,
                                 asked.times[other] + 1 - random.below(std::min(asked.times[other], 3U) + 2));
      }
    };
    for (int step = 0; step < 1000 && !graph.is_settled(); ++step) {
      crowd.step(ask);
      ASSERT_TRUE(agree) << "seed " << seed << ", step " << step;
    }
    settled += graph.is_settled() ? 1 : 0;
  }
  EXPECT_GT(settled, 100);
  EXPECT_LT(settled, 500);
}

TEST_F(Clocks, LoseTheirOwnTimeWhenAssignedTo) {
  begin_execution();
  Twin thread(20);
  thread.tick(19);
  thread = Twin(20);
  EXPECT_TRUE(thread.agrees());
}

TEST_F(Clocks, GiveTheirPastWithoutTheirOwnTime) {
  begin_execution();
  Twin thread(20);
  Twin other(20);
  other.tick(15);
  thread.tick(19);
  thread.join(other);
  Twin past(20);
  past.clock.take_past_of(thread.clock);
  past.times = other.times;
  EXPECT_TRUE(past.agrees());
}

// Threads arrive in pairs, pairs of pairs and so on, as at std::barrier.
TEST_F(Clocks, AreNotWrittenOutForDataBetweenBarriers) {
  const ClockGraph& graph = begin_execution();
  constexpr std::uint32_t kThreads = 256;
  std::vector<Twin> threads(kThreads, Twin(kThreads));
  for (std::uint32_t i = 0; i < kThreads; ++i) threads[i].tick(i);
  Random random(1);
  for (int phase = 0; phase < 20; ++phase) {
    for (std::uint32_t width = 1; width < kThreads; width *= 2) {
      for (std::uint32_t i = width; i < kThreads; i += 2 * width) {
        threads[i - width].join(threads[i]);
        threads[i].tick(i);
      }
    }
    Twin barrier(kThreads);
    barrier.join(threads[0]);
    threads[0].tick(0);
    for (Twin& thread : threads) {
      thread.join(barrier);
      const std::uint32_t other = random.below(kThreads);
      ASSERT_TRUE(thread.agrees_on(other, thread.times[other])) << "phase " << phase;
    }
  }
  EXPECT_FALSE(graph.is_settled());
}

TEST_F(Clocks, AreNotWrittenOutForDataUnderLocks) {
  const ClockGraph& graph = begin_execution();
  constexpr std::uint32_t kThreads = 200;
  struct Write {
    std::uint32_t thread;
    std::uint32_t time;
  };
  std::vector<Twin> threads(kThreads, Twin(kThreads));
  std::vector<Twin> locks(8, Twin(kThreads));
  std::vector<Write> table(512);
  for (std::uint32_t i = 0; i < kThreads; ++i) threads[i].tick(i);
  Random random(1);
  for (int step = 0; step < 20'000; ++step) {
    const std::uint32_t id = random.below(kThreads);
    const std::size_t row = random.below(table.size());
    Twin& lock = locks[row % locks.size()];
    threads[id].join(lock);
    ASSERT_TRUE(threads[id].clock.knows(ThreadId{table[row].thread}, table[row].time)) << "step " << step;
    table[row] = {id, threads[id].times[id]};
    lock.join(threads[id]);
    threads[id].tick(id);
  }
  EXPECT_FALSE(graph.is_settled());
}

TEST_F(Clocks, StopTakingMemoryInALongRun) {
  begin_execution();
  constexpr std::uint32_t kThreads = 100;
  std::vector<VectorClock> threads(kThreads);
  std::vector<VectorClock> locks(3);
  Random random(1);
  std::uint32_t time = 0;
  const auto memory_after = [&](std::uint32_t steps) {
    for (std::uint32_t step = 0; step < steps; ++step) {
      const std::uint32_t id = random.below(kThreads);
      VectorClock& lock = locks[random.below(locks.size())];
      threads[id].set_own(ThreadId{id}, ++time);
      threads[id].join(lock);
      lock.join(threads[id]);
    }
    return scratch::used().size();
  };
  const std::size_t early = memory_after((ClockGraph::kMostNodes / 2) + 1000);
  EXPECT_LT(memory_after(200'000) - early, 100'000);
}

}  // namespace
}  // namespace plait
