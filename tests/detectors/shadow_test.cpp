// Cells, against an oracle that keeps every access.
#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "detectors/cell.hpp"
#include "scratch_fixture.hpp"
#include "support/random.hpp"
#include "twin_clock.hpp"

namespace plait {
namespace {

// One word, used in the way in which the detector uses a cell.
class Word {
 public:
  explicit Word(bool takes_hints) : takes_hints_(takes_hints) {}

  // For an execution with so many threads. The hints stay.
  void renew(std::uint32_t threads) {
    threads_ = threads;
    cell_.renew([](bool /*was_used*/) {});
    loans_.resize(threads);
    for (Loans*& loans : loans_) loans = &scratch::make<Loans>();
  }

  // The steps of the accesses that it may race with.
  std::set<std::uint32_t> access(const Use& use, const VectorClock& clock) {
    if (takes_hints_ && !are_few() && use.label.kind == 0 && read_among_many(use, clock)) return {};
    if (Use* kept = takes_hints_ ? by_hint(use.label, clock) : nullptr) {
      *kept = use;
      ++quick_accesses;
      return {};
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
    if ((use.label.kind & Use::kAtomic) != 0) return races;
    if (are_few()) {
      hints_[std::bit_cast<std::uint32_t>(use.label)] = place;
    } else {
      common_hints_[use.label.bytes] = place.variable;
    }
    return races;
  }

  static inline int quick_accesses = 0;
  static inline int lent_reads = 0;

 private:
  [[nodiscard]] bool are_few() const { return threads_ <= VectorClock::kFirst; }

  Use* by_hint(Use::Label label, const VectorClock& clock) {
    if ((label.kind & Use::kAtomic) != 0) return nullptr;
    const auto key = std::bit_cast<std::uint32_t>(label);
    if (are_few()) {
      const auto [variable, use] = hints_[key];
      if (variable == nullptr) return nullptr;
      const VectorClock::Front front(clock);
      return label.kind == 0 ? variable->read_quickly(use, label, front)
                             : variable->write_quickly(label, front);
    }
    Variable* variable = common_hints_[label.bytes];
    return variable != nullptr && label.kind != 0 ? variable->write_quickly(label, clock) : nullptr;
  }

  bool read_among_many(const Use& use, const VectorClock& clock) {
    Loans& loans = *loans_[use.label.thread];
    Loan* loan = &loans.at(use.site);
    if (loan->key != use.label.bytes) {
      Variable* variable = common_hints_[use.label.bytes];
      // Hints get lost.
      Use* read =
          variable != nullptr && use.step % 7 != 0 ? variable->read_quickly(use.label, clock) : nullptr;
      if (read == nullptr) return false;
      loan = read->epoch != 0 ? variable->lend(*read, loans, use.site) : nullptr;
      if (loan == nullptr) {
        *read = use;
        return true;
      }
    }
    *loan = {use.label.bytes, use.epoch, use.step, use.site, loan->use};
    ++lent_reads;
    return true;
  }

  bool takes_hints_;
  std::uint32_t threads_ = 0;
  Cell cell_;
  std::map<std::uint32_t, Cell::Place> hints_;
  std::map<std::uint8_t, Variable*> common_hints_;
  std::vector<Loans*> loans_;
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
    const auto busy = static_cast<std::uint32_t>(random.any_scale(count));
    const auto sites = static_cast<std::uint32_t>(random.any_scale(32));
    std::vector<Twin> threads(count, Twin(count));
    for (std::uint32_t i = 0; i < count; ++i) threads[i].tick(i);
    Twin lock(count);
    hinted.renew(count);
    Word plain(false);
    std::vector<Use> all;
    bool has_raced = false;
    for (std::uint32_t step = 0; step < 150; ++step) {
      const std::uint32_t id = count - 1 - random.below(random.one_in(4) ? count : busy);
      Twin& thread = threads[id];
      if (!random.one_in(careless_odds)) thread.join(lock);
      const unsigned kind =
          (random.one_in(write_odds) ? Use::kWrite : 0) | (random.one_in(atomic_odds) ? Use::kAtomic : 0);
      const unsigned bytes = kShapes[random.below(shapes)];
      const Use use{thread.times[id], step, 8 * random.below(sites), {ThreadId{id}, bytes, kind}};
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
  EXPECT_GT(Word::lent_reads, 2000);
}

// A second reader moves the first one's use, and then the first needs the loan's place for other bytes.
TEST_F(Cells, KeepTheLastOfALentReadThatHasMoved) {
  constexpr std::uint32_t kThreads = 20;
  begin_execution();
  scratch::drop_kept(true);
  Word word(true);
  word.renew(kThreads);
  std::vector<Twin> threads(kThreads, Twin(kThreads));
  std::uint32_t step = 0;
  const auto use = [&](std::uint32_t id, unsigned bytes, unsigned kind) {
    threads[id].tick(id);
    return word.access({threads[id].times[id], ++step, 8, {ThreadId{id}, bytes, kind}}, threads[id].clock);
  };
  for (int round = 0; round < 3; ++round) use(15, 0x0f, 0);
  use(16, 0x0f, 0);
  for (int round = 0; round < 4; ++round) use(15, 0xf0, 0);
  EXPECT_EQ(use(17, 0x0f, Use::kWrite), (std::set<std::uint32_t>{3, 4}));
  EXPECT_EQ(use(17, 0xf0, Use::kWrite), std::set<std::uint32_t>{8});
}

}  // namespace
}  // namespace plait
