#include "detectors/races.hpp"

#include <algorithm>
#include <tuple>

#include "detectors/race_report.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostSuspicions = 8;
constexpr std::size_t kSmallestSweep = 2048;
constexpr std::size_t kMostSweeps = 64;
// Recycling passes every line, and costs every thread its hints.
constexpr std::int64_t kLeastLinesBetweenRecyclings = 4096;
constexpr std::int64_t kLinesPerThreadBetweenRecyclings = 16;
constexpr std::uint64_t kLastStepWithUnseenWrites = 50'000;
constexpr std::uint8_t kFreeing = Use::kWrite | Use::kFree;

std::uint32_t low_half(std::uintptr_t pc) { return static_cast<std::uint32_t>(pc); }

// The step of the latest write to the byte, among the atomic ones or among the others.
std::optional<std::uint32_t> latest_write(const Cell& cell, std::uintptr_t address, unsigned atomic) {
  std::optional<std::uint32_t> latest;
  cell.for_each([&](const Use& use) {
    if ((use.label.kind & (Use::kWrite | Use::kAtomic)) == (Use::kWrite | atomic) &&
        (use.label.bytes >> (address % Shadow::kWord) & 1) != 0)
      latest = std::max(latest.value_or(0), use.step);
  });
  return latest;
}

}  // namespace

// A search of states saves the shadow with each state.
RaceDetector::RaceDetector(Execution& execution)
    : execution_(execution),
      shadow_(Shadow::begin(!execution.stage().follows_crash, execution.stage().pauser == nullptr)),
      lines_until_recycling_(kLeastLinesBetweenRecyclings) {
  const bool has_points = !execution.rules().refinements.accesses.empty();
  if (has_points) place_points();
  Cell::draw_on(execution.attachments.spare_variables);
  const Recorder* recorder = execution.recorder();
  is_traced_ = recorder != nullptr && recorder->keeps_accesses();
  gives_hints_ = !has_points && execution.stage().pauser == nullptr && !running.has_other_threads();
  if (!gives_hints_ || is_traced_) Hints::forget_all();
  execution.ignore_accesses(0);
  if (execution.rules().checks_frames && execution.stage().pauser == nullptr) {
    execution.check_each_step([](Execution& own) { own.attachments.races->look_for_unseen_writes(); });
  }
}

void RaceDetector::place_points() {
  points_.clear();
  for (const Site& site : execution_.rules().refinements.accesses) {
    if (const std::optional<std::uintptr_t> pc = execution_.hooked_code().address_of(site))
      points_.push_back({*pc, site.benign});
  }
  std::ranges::sort(points_, {}, [](const Point& point) { return low_half(point.pc); });
}

const RaceDetector::Point* RaceDetector::point_at(std::uint32_t site) const {
  const auto found =
      std::ranges::lower_bound(points_, site, {}, [](const Point& point) { return low_half(point.pc); });
  return found != points_.end() && low_half(found->pc) == site ? &*found : nullptr;
}

Cell::Place RaceDetector::note(const Thread& thread, std::uintptr_t word, Cell& cell, Use::Label label) {
  const Use use = use_of(thread, label);
  return cell.note(use, thread.clock,
                   [&](const Use& earlier) { conflicts_.push_back({word, earlier, use}); });
}

// In an order that does not depend on where the shadow keeps things.
[[gnu::noinline]] void RaceDetector::suspect_all() {
  std::ranges::sort(conflicts_, {}, [](const Conflict& conflict) {
    const Use& earlier = conflict.earlier;
    return std::tuple(conflict.word, earlier.step, earlier.site, earlier.label.thread,
                      unsigned{earlier.label.kind}, earlier.label.bytes & conflict.use.label.bytes);
  });
  for (const Conflict& conflict : conflicts_) suspect(conflict.word, conflict.earlier, conflict.use);
  conflicts_.clear();
}

void RaceDetector::check_range(Thread& thread, Range range, std::uint8_t kind) {
  if (is_traced_) execution_.recorder()->accessed(execution_);
  if (watches_memory_) unseen_writes_.watch(execution_, range.begin);
  if (range.size() >= kSmallestSweep && shadow_.sweeps().size() < kMostSweeps) {
    execution_.charge(range.size() / 256);
    shadow_.prepare_to_sweep();
    shadow_.for_each_in(range, [&](std::uintptr_t word, Cell& cell) {
      note(thread, word, cell, {thread.id, Shadow::bytes_of(word, range), kind});
    });
    settle();
    check_sweeps(range, kind);
    shadow_.add_sweep({range, use_of(thread, {thread.id, 0xff, kind})});
    return;
  }
  execution_.charge(range.size() / 8);
  for (std::uintptr_t word = round_down(range.begin, Shadow::kWord); word < range.end;
       word += Shadow::kWord) {
    note(thread, word, shadow_[word], {thread.id, Shadow::bytes_of(word, range), kind});
  }
  settle();
}

bool RaceDetector::was_written_plainly(std::uintptr_t address) {
  const std::optional<std::uint32_t> plain = latest_write(shadow_[address], address, 0);
  // In one step, an atomic comes first.
  return plain && plain >= latest_write(shadow_[address], address, Use::kAtomic);
}

std::uint32_t RaceDetector::latest_plain_write(std::uintptr_t address) {
  return latest_write(shadow_[address], address, 0).value_or(0);
}

// Checks a use of the whole range against earlier sweeps, and drops those that it covers.
[[gnu::noinline]] void RaceDetector::check_sweeps(Range range, std::uint8_t kind) {
  const Thread& thread = execution_.self();
  std::erase_if(shadow_.sweeps(), [&](const Shadow::Sweep& earlier) {
    if (!earlier.range.overlaps(range)) return false;
    const Use use = use_of(thread, {thread.id, 0xff, kind});
    const bool ordered = earlier.use.is_known_to(thread.clock);
    const bool covers = (kind & Use::kWrite) != 0 || (earlier.use.label.kind & Use::kWrite) == 0;
    if (!ordered && earlier.use.conflicts_with(use.label))
      suspect(std::max(range.begin, earlier.range.begin), earlier.use, use);
    return ordered && covers && range.begin <= earlier.range.begin && earlier.range.end <= range.end;
  });
}

// The free itself need not be kept: any later access is a use after free.
[[gnu::flatten]] void RaceDetector::free(Range range, Range block) {
  const Thread& thread = execution_.self();
  shadow_.for_each_in(block, [this, &thread, &range](std::uintptr_t word, Cell& cell) {
    cell.retire(thread.clock, [&](const Use& earlier) { meet_free(range, word, earlier); });
  });
  settle();
  if (thread.ignoring == 0 && !shadow_.sweeps().empty()) check_sweeps(range, kFreeing);
  if (has_recycled_ && execution_.has_many_threads() && block.size() < kSmallestSweep) shadow_.recycle(block);
  lines_until_recycling_ -=
      static_cast<std::int64_t>(1 + (std::min(block.size(), kSmallestSweep) / Shadow::kLine));
  if (lines_until_recycling_ <= 0) [[unlikely]] {
    recycle();
  }
}

// When this comes depends on nothing that earlier executions have left.
[[gnu::noinline]] void RaceDetector::recycle() {
  lines_until_recycling_ =
      std::max({kLeastLinesBetweenRecyclings, static_cast<std::int64_t>(shadow_.recycle()),
                kLinesPerThreadBetweenRecyclings * execution_.live_threads()});
  execution_.forget_hints();
  has_recycled_ = true;
}

[[gnu::noinline]] void RaceDetector::meet_free(const Range& range, std::uintptr_t word, const Use& earlier) {
  const Thread& thread = execution_.self();
  if (thread.ignoring != 0 || word >= range.end) return;
  const Use use = use_of(thread, {thread.id, Shadow::bytes_of(word, range), kFreeing});
  if (earlier.conflicts_with(use.label)) conflicts_.push_back({word, earlier, use});
}

void RaceDetector::forget(Range range) {
  shadow_.for_each_in(range, [](std::uintptr_t /*word*/, Cell& cell) { cell.clear(); });
  std::erase_if(shadow_.sweeps(),
                [&](const Shadow::Sweep& earlier) { return earlier.range.overlaps(range); });
  std::erase_if(excused_, [&](Range excused) { return excused.overlaps(range); });
}

void RaceDetector::pause_if_suspect(Thread& thread, std::uintptr_t address, std::size_t size,
                                    std::uint8_t kind) {
  const Point* point = point_at(low_half(thread.site));
  if (point == nullptr) return;
  const bool writes = (kind & Use::kWrite) != 0;
  const Object& object = execution_.object(pointer_to(address), ObjectKind::memory);
  thread.paused_at = {address, address + size};
  const Use use = use_of(
      thread, {thread.id, Shadow::bytes_of(round_down(address, Shadow::kWord), thread.paused_at), kind});
  const bool compares = !point->benign && execution_.rules().races == Races::report;
  const std::optional<std::uint64_t> before =
      compares ? UnseenWrites::contents_of(execution_, thread.paused_at) : std::nullopt;
  bool stepped = true;
  if (writes) {
    execution_.reach(Op::write, address);
    execution_.publish();
  } else {
    stepped = execution_.spinners().poll(Op::read, pointer_to(address), static_cast<std::uint32_t>(size));
  }
  if (before && before != UnseenWrites::contents_of(execution_, thread.paused_at).value_or(*before))
    meet_unseen_write(address, use);
  thread.paused_at = {};
  // The word stands for accesses of every size, and the address for an atomic that lives there.
  const Access access = writes ? Access::write : Access::read;
  if (execution_.is_watched()) {
    execution_.touch(address, access);
    if (size >= kSmallestSweep) execution_.touch(0, Access::everything);
    for (std::uintptr_t word = round_down(address, Shadow::kWord);
         word < address + size && size < kSmallestSweep; word += Shadow::kWord) {
      execution_.touch(word, access);
    }
  }
  if (stepped) execution_.record(writes ? Op::write : Op::read, &object);
}

void RaceDetector::suspect(std::uintptr_t word, const Use& earlier, const Use& use) {
  const std::uintptr_t address =
      word + std::countr_zero(static_cast<unsigned>(earlier.label.bytes & use.label.bytes));
  if (is_excused(address)) return;
  Thread& self = execution_.self();
  Thread& other = execution_.thread(ThreadId{earlier.label.thread});
  const Point* points[] = {point_at(earlier.site), point_at(use.site)};
  const HookedCode& code = execution_.hooked_code();
  const std::optional<Site> sites[] = {code.site_of(earlier.site), code.site_of(use.site)};
  const auto is_benign = [&](int i) { return points[i] != nullptr ? points[i]->benign : !sites[i]; };
  const bool suppressed = is_benign(0) && is_benign(1);

  execution_.catch_up_with_libraries();
  const bool side_by_side = other.paused_at.contains(address) && low_half(other.site) == earlier.site;
  const bool only_timed =
      self.timing_step > earlier.step && !execution_.unseen_calls().any_since(earlier.step, other.id);
  const bool too_weak = sites[0] && sites[1] && (self.clock.weak_step() > earlier.step || only_timed) &&
                        self.clock.library_step() <= earlier.step && execution_.attachments.sees_all_order;
  Outcome& outcome = execution_.outcome();
  outcome.opaque |= !execution_.attachments.sees_all_order;
  if ((side_by_side || too_weak) && execution_.rules().races == Races::report && !suppressed) {
    outcome.race_sites.clear();
    for (const std::optional<Site>& site : sites) {
      if (site) outcome.race_sites.push_back(*site);
    }
    report_race(execution_, {address, earlier, use, side_by_side});
  }
  want_points(address, earlier, {earlier.site, use.site});
}

void RaceDetector::want_points(std::uintptr_t address, const Use& earlier,
                               std::initializer_list<std::uint32_t> sites) {
  const HookedCode& code = execution_.hooked_code();
  Outcome& outcome = execution_.outcome();
  bool is_new = false;
  for (const std::uint32_t low : sites) {
    const std::optional<Site> site = point_at(low) == nullptr ? code.site_of(low) : std::nullopt;
    if (!site || std::ranges::contains(outcome.wanted.accesses, *site)) continue;
    outcome.wanted.accesses.push_back(*site);
    outcome.wanted_addresses.push_back(code.address_of(*site).value_or(0));
    is_new = true;
  }
  if (is_new && outcome.suspicions.size() < kMostSuspicions)
    outcome.suspicions.push_back({earlier.label.thread, earlier.step, earlier.site, address});
}

bool RaceDetector::is_excused(std::uintptr_t address) const {
  return std::ranges::any_of(excused_, [&](Range range) { return range.contains(address); });
}

bool RaceDetector::counts_unseen_write(std::uintptr_t address, std::uint64_t since) const {
  return !is_excused(address) && !execution_.has_ignored_since(since) && UnseenWrites::can_tell(execution_);
}

void RaceDetector::look_for_unseen_writes() {
  if (execution_.scene().steps > kLastStepWithUnseenWrites) {
    watches_memory_ = false;
    execution_.check_each_step(nullptr);
    return;
  }
  // From the second thread on, each first use of an address has to take the long way.
  if (execution_.live_threads() > 1 && !std::exchange(watches_memory_, true)) execution_.forget_hints();
  unseen_writes_.compare(execution_, shadow_, [this](std::uintptr_t address, const Use& earlier) {
    if (counts_unseen_write(address, execution_.scene().steps - 1))
      want_points(address, earlier, {earlier.site});
  });
}

// The memory has changed while this thread stood before `use`, and no hook has made a race of that.
void RaceDetector::meet_unseen_write(std::uintptr_t address, const Use& use) {
  const std::optional<Site> site = execution_.hooked_code().site_of(use.site);
  if (!site || !counts_unseen_write(address, use.step)) return;
  execution_.outcome().race_sites = {*site};
  report_race_with_unseen_write(execution_, address, use);
}

}  // namespace plait
