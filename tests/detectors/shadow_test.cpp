// Cells and vector clocks, against oracles that keep everything and share nothing.
#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "detectors/cell.hpp"
#include "scratch_fixture.hpp"
#include "support/random.hpp"

namespace plait {
namespace {

void begin_execution() {
  scratch::clear();
  SharedClock::draw_on(scratch::make<SharedClock::Pool>());
}

// A clock beside the plain vector that it must equal.
struct Twin {
  explicit Twin(std::size_t threads) : times(threads) {}

  void join(const Twin& other) {
    clock.join(other.clock);
    std::ranges::transform(times, other.times, times.begin(), std::ranges::max);
  }
  void tick(std::uint32_t thread) { clock.set_own(ThreadId{thread}, ++times[thread]); }
  [[nodiscard]] bool agrees() const {
    for (std::uint32_t i = 0; i < times.size(); ++i) {
      if (clock[ThreadId{i}] != times[i]) return false;
    }
    return true;
  }

  VectorClock clock;
  std::vector<std::uint32_t> times;
};

using Clocks = ScratchFixture;

TEST_F(Clocks, EqualPlainVectorsUnderRandomSynchronisation) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    begin_execution();
    Random random(seed);
    const std::uint32_t count = 2 + random.below(seed % 10 == 0 ? 700 : seed % 2 == 0 ? 300 : 60);
    std::vector<Twin> threads(count, Twin(count));
    std::vector<Twin> locks(random.any_scale(8), Twin(count));
    const std::uint64_t odds = random.any_scale(512);
    for (std::uint32_t i = 0; i < count; ++i) threads[i].tick(i);
    for (int step = 0; step < 2000; ++step) {
      const std::uint32_t id = random.below(count);
      Twin& thread = threads[id];
      Twin& lock = locks[random.below(locks.size())];
      if (!random.one_in(odds)) thread.join(lock);
      if (random.one_in(odds)) {
        const std::uint32_t other = random.below(count);
        thread.join(threads[other]);
        threads[other].tick(other);
      }
      if (random.one_in(4 * odds)) lock = random.one_in(2) ? Twin(count) : thread;
      if (!random.one_in(odds)) lock.join(thread);
      thread.tick(id);
      ASSERT_TRUE(thread.agrees() && lock.agrees() && threads[random.below(count)].agrees())
          << "seed " << seed << ", step " << step;
    }
  }
}

TEST_F(Clocks, TakeNoMoreMemoryForALongerRun) {
  begin_execution();
  constexpr std::uint32_t kThreads = 500;
  std::vector<VectorClock> threads(kThreads);
  std::vector<VectorClock> locks(3);
  Random random(1);
  std::uint32_t time = 0;
  const auto memory_after = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      const std::uint32_t id = random.below(kThreads);
      VectorClock& lock = locks[random.below(locks.size())];
      threads[id].set_own(ThreadId{id}, ++time);
      threads[id].join(lock);
      lock.join(threads[id]);
    }
    return scratch::used().size();
  };
  const std::size_t early = memory_after(10'000);
  EXPECT_LT(memory_after(100'000), early * 3 / 2);
}

// One word, used in the way in which the detector uses a cell.
class Word {
 public:
  explicit Word(bool takes_hints) : takes_hints_(takes_hints) {}

  // For an execution with so many threads. The hints stay.
  void renew(std::uint32_t threads) {
    threads_ = threads;
    cell_.renew([](bool /*was_used*/) {});
  }

  // The steps of the accesses that it may race with.
  std::set<std::uint32_t> access(const Use& use, const VectorClock& clock) {
    const auto key = std::bit_cast<std::uint32_t>(use.label);
    if (const auto hint = hints_.find(key); hint != hints_.end()) {
      Cell::Place& place = hint->second;
      const auto quickly = [&](const auto& times) {
        return use.label.kind == 0 ? place.variable->read_quickly(place.use, use.label, times)
                                   : place.variable->write_quickly(use.label, times);
      };
      Use* kept = threads_ <= VectorClock::kFirst ? quickly(VectorClock::Front(clock)) : quickly(clock);
      if (kept != nullptr) {
        *kept = use;
        ++quick_accesses;
        return {};
      }
    }
    std::set<std::uint32_t> races;
    Cell::Place place{};
    if (takes_hints_ && (use.label.kind & Use::kAtomic) == 0) place = cell_.note_quickly(use.label, clock);
    if (takes_hints_ && (use.label.kind & Use::kAtomic) != 0)
      place.use = cell_.note_atomic_quickly(use.label, clock);
    if (place.use != nullptr) {
      *place.use = use;
    } else {
      place = cell_.note(use, clock, [&](const Use& earlier) { races.insert(earlier.step); });
    }
    if (takes_hints_ && (use.label.kind & Use::kAtomic) == 0) hints_.insert_or_assign(key, place);
    return races;
  }

  static inline int quick_accesses = 0;

 private:
  bool takes_hints_;
  std::uint32_t threads_ = 0;
  Cell cell_;
  std::map<std::uint32_t, Cell::Place> hints_;
};

using Cells = ScratchFixture;

TEST_F(Cells, FindTheFirstRaceOnlyTrueOnesAndTheSameWithHintsFromEarlierExecutions) {
  constexpr unsigned kShapes[] = {0x0f, 0xf0, 0xff, 0x01, 0x03, 0x3c};
  int with_races = 0;
  Word hinted(true);
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    begin_execution();
    if (seed % 8 == 0) {
      scratch::drop_kept(true);
      hinted = Word(true);
    }
    Random random(seed);
    const auto count = static_cast<std::uint32_t>(1 + random.any_scale(40));
    const std::uint64_t shapes = 1 + random.below(std::size(kShapes));
    const std::uint64_t careless_odds = random.any_scale(1024);
    const std::uint64_t write_odds = random.any_scale(64);
    const std::uint64_t atomic_odds = random.any_scale(1024);
    std::vector<Twin> threads(count, Twin(count));
    for (std::uint32_t i = 0; i < count; ++i) threads[i].tick(i);
    Twin lock(count);
    hinted.renew(count);
    Word plain(false);
    std::vector<Use> all;
    bool has_raced = false;
    for (std::uint32_t step = 0; step < 150; ++step) {
      const std::uint32_t id = random.below(count);
      Twin& thread = threads[id];
      if (!random.one_in(careless_odds)) thread.join(lock);
      const unsigned kind =
          (random.one_in(write_odds) ? Use::kWrite : 0) | (random.one_in(atomic_odds) ? Use::kAtomic : 0);
      const unsigned bytes = kShapes[random.below(shapes)];
      const Use use{thread.times[id], step, 0, {ThreadId{id}, bytes, kind}};
      std::set<std::uint32_t> expected;
      for (const Use& earlier : all) {
        const bool both_atomic = (earlier.label.kind & kind & Use::kAtomic) != 0;
        const bool one_writes = ((earlier.label.kind | kind) & Use::kWrite) != 0;
        if ((earlier.label.bytes & bytes) != 0 && one_writes && !both_atomic &&
            earlier.epoch > thread.times[earlier.label.thread])
          expected.insert(earlier.step);
      }
      const std::set<std::uint32_t> found = plain.access(use, thread.clock);
      ASSERT_EQ(hinted.access(use, thread.clock), found) << "seed " << seed << ", step " << step;
      ASSERT_TRUE(std::ranges::includes(expected, found)) << "seed " << seed << ", step " << step;
      ASSERT_TRUE(has_raced || expected.empty() == found.empty()) << "seed " << seed << ", step " << step;
      has_raced |= !expected.empty();
      all.push_back(use);
      if (random.one_in(careless_odds)) continue;
      lock.join(thread);
      thread.tick(id);
    }
    with_races += has_raced ? 1 : 0;
  }
  EXPECT_GT(with_races, 500);
  EXPECT_LT(with_races, 2900);
  EXPECT_GT(Word::quick_accesses, 20'000);
}

}  // namespace
}  // namespace plait
