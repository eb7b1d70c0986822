#include "execution/spinners.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "execution/polling.hpp"

namespace plait {
namespace {

using Leave = SpinWatch::Leave;

// Enough for the longest bounded spins that libraries make before they block.
constexpr std::uint64_t kRoundsByChoice = 1 << 14;
constexpr std::uint64_t kFirstBurst = 4;
// While nobody else can run: the rounds granted before a timer fires, and before it is a livelock.
constexpr std::uint64_t kPureRoundsBeforeTimer = 16;
constexpr std::uint64_t kBlindRoundsBeforeTimer = 1 << 11;
constexpr std::uint64_t kRoundsBeforeTimer = 1 << 15;
constexpr std::uint64_t kLeastRoundsOfDoubt = 1 << 20;
constexpr std::uint64_t kLivelockRoundsPerStep = 20;
constexpr std::size_t kLargestHashedStack = 1 << 16;

std::span<SpinWatch::Read> reads_of(const Thread& thread) { return {thread.watch->reads, thread.watched}; }

bool has_changed(const SpinWatch::Read& read) {
  return SpinWatch::value_at(read.address, read.size) != read.value;
}

// It looks at nothing that Plait can see.
bool is_blind(const Thread& thread) {
  return std::ranges::all_of(reads_of(thread), [](const SpinWatch::Read& read) { return read.size == 0; });
}

bool may_count(const SpinWatch& watch) { return !watch.pure || watch.calls_out; }

// What a blind loop does between its rounds is no other thread's business.
bool is_surely_pure(const Thread& thread) {
  return !may_count(*thread.watch) && (thread.watch->has_hooks || is_blind(thread));
}

bool reads_clock(const Thread& thread) {
  return std::ranges::any_of(reads_of(thread),
                             [](const SpinWatch::Read& read) { return read.op == Op::read_clock; });
}

void judge_purity(Thread& thread) {
  SpinWatch& watch = *thread.watch;
  const Range stack = thread.live_stack();
  if (stack.size() > kLargestHashedStack) return;
  const std::uint64_t state =
      processor::hash_caller(thread.frame, stack.end, mix(thread.arguments, thread.outside_writes));
  watch.pure = std::exchange(watch.state, state) == state && !reads_clock(thread);
}

}  // namespace

std::uint64_t Spinners::effects() const { return execution_.scene().steps - idle_steps_; }

bool Spinners::poll(Op op, const volatile void* address, std::uint32_t size) {
  return poll_inline(execution_, op, address, size);
}

bool Spinners::repeat(Thread& thread, SpinWatch::Read& read) {
  if (thread.watch->anchor != nullptr)
    thread.watch->calls_out |= !saw_all_writes_ && execution_.rules().is_revised && !is_blind(thread);
  const bool stepped = take_round(thread, read);
  saw_all_writes_ = true;
  return stepped;
}

[[gnu::always_inline]] inline bool Spinners::take_round(Thread& thread, SpinWatch::Read& read) {
  SpinWatch& watch = *thread.watch;
  if (watch.anchor == nullptr || (&read != watch.anchor && ++watch.strays > 4 * SpinWatch::kCapacity)) {
    // An outer loop's read may never come round again.
    watch.rounds = watch.anchor == nullptr ? 0 : watch.rounds;
    watch.anchor = &read;
    watch.free_rounds = watch.state = 0;
    watch.pure = watch.shown = watch.calls_out = false;
    watch.has_hooks = execution_.hooked_code().site_of(thread.site) || !execution_.rules().is_revised;
  }
  if (&read == watch.anchor) {
    watch.strays = 0;
    ++watch.rounds;
    if (watch.free_rounds > 0 && spins_on(thread)) return false;
    if (std::ranges::any_of(reads_of(thread), has_changed)) {
      thread.watched = 0;
      return poll(read.op, pointer_to(read.address), read.size);
    }
    if (watch.rounds <= kSteppedRounds) judge_purity(thread);
    if (is_surely_pure(thread) || watch.rounds >= kSteppedRounds) {
      park(thread, read.op, read.address);
      return watch.free_rounds == 0;
    }
  } else if (watch.free_rounds > 0) {
    return false;
  }
  ++idle_steps_;
  execution_.point(read.op, read.address);
  if (has_changed(read)) thread.watched = 0;
  return true;
}

// Takes one of the thread's free rounds, and says whether it may use it.
bool Spinners::spins_on(Thread& thread) {
  SpinWatch& watch = *thread.watch;
  execution_.charge(1);
  // A backoff that has reached its ceiling shows in two rounds in a row.
  if (watch.rounds % 64 < 2) judge_purity(thread);
  if (watch.rounds % 4096 == 0) execution_.journal_.beat();
  execution_.bar_contenders();
  if (--watch.free_rounds > 0 && !must_stop(watch)) return true;
  watch.free_rounds = 0;
  if (watch.leave == Leave::chosen) hopeless_.push_back(watch.anchor->site);
  return false;
}

bool Spinners::must_stop(const SpinWatch& watch) const {
  const Timers& timers = execution_.timers();
  const Scene& scene = execution_.scene();
  switch (watch.leave) {
    case Leave::chosen: return !may_count(watch) || timers.polled() > timers.skip_left() + 1'000'000;
    case Leave::alone: return scene.runnable.size() > scene.early.size() + 1;
    default: return false;
  }
}

void Spinners::count_reads(const Thread& thread, int change) {
  if (is_blind(thread)) {
    if (blind_ == 0) blind_since_ = thread.watch->effects;
    blind_ += change;
  }
  for (const SpinWatch::Read& read : reads_of(thread)) {
    if (read.size == 0) continue;
    const auto found = std::ranges::find_if(awaited_, [&](const Awaited& other) {
      return other.read.address == read.address && other.read.size == read.size &&
             other.read.value == read.value;
    });
    if (found == awaited_.end()) {
      awaited_.push_back({read, 1});
      continue;
    }
    found->readers += change;
    if (found->readers == 0) {
      *found = awaited_.back();
      awaited_.pop_back();
    }
  }
}

void Spinners::park(Thread& thread, Op op, std::uintptr_t address) {
  SpinWatch& watch = *thread.watch;
  if (!is_surely_pure(thread)) execution_.outcome().folded = true;
  if (!std::exchange(watch.shown, true)) execution_.record(Op::spin, execution_.objects().find(address));
  for (const SpinWatch::Read& read : reads_of(thread)) execution_.touch(read.address, Access::read);
  ++idle_steps_;
  const bool may_end = may_count(watch) && watch.rounds == kSteppedRounds &&
                       !std::ranges::contains(hopeless_, watch.anchor->site);
  if (may_end && execution_.decide(Choice::spin, 2) == 1) {
    execution_.point(op, address);
    watch.leave = Leave::chosen;
    watch.free_rounds = kRoundsByChoice;
  } else {
    thread.state = ThreadState::spinning;
    thread.waits_in = Op::spin;
    watch.effects = effects() + 1;
    parked_.push_back(&thread);
    count_reads(thread, +1);
    execution_.scene_.runnable.remove(thread.id);
    execution_.next_attention_ = 0;
    execution_.point(op, address);
    thread.waits_in = Op::start;
  }
  if (std::ranges::any_of(reads_of(thread), has_changed)) thread.watched = 0;
  if (thread.watched == 0) watch.free_rounds = 0;
}

void Spinners::unpark(std::size_t position, std::uint64_t free_rounds, Leave leave) {
  Thread& thread = *parked_[position];
  parked_.erase(parked_.begin() + static_cast<std::ptrdiff_t>(position));
  count_reads(thread, -1);
  thread.state = ThreadState::runnable;
  thread.watch->free_rounds = free_rounds;
  thread.watch->leave = leave;
  execution_.scene_.runnable.add(thread.id);
}

void Spinners::check() {
  if ((blind_ == 0 || effects() <= blind_since_) &&
      std::ranges::none_of(awaited_, has_changed, &Awaited::read))
    return;
  blind_since_ = effects();
  for (std::size_t i = parked_.size(); i-- > 0;) {
    const Thread& thread = *parked_[i];
    const bool woken = is_blind(thread) ? effects() > thread.watch->effects
                                        : std::ranges::any_of(reads_of(thread), has_changed);
    if (!woken) continue;
    execution_.touch(index(thread.id), Access::wake);
    unpark(i, 0, Leave::nudged);
  }
}

void Spinners::nudge() {
  // Each takes a step to park again, and a crowd of them must leave some steps to the others.
  const std::uint64_t steps = execution_.scene().steps;
  if (effects() == effects_seen_ || steps - nudged_at_ < 2 * parked_.size()) return;
  nudged_at_ = steps;
  for (std::size_t i = parked_.size(); i-- > 0;) {
    // A loop that reads the clock ends as time passes, and its rounds would make time outrun the others.
    const bool counts = may_count(*parked_[i]->watch) && !reads_clock(*parked_[i]);
    unpark(i, counts ? 1024 : 0, Leave::nudged);
  }
}

bool Spinners::resume_one() {
  if (parked_.empty()) return false;
  if (std::exchange(effects_seen_, effects()) != effects_seen_) idle_rounds_ = 0;
  std::uint64_t patience = 0;
  for (const Thread* thread : parked_) {
    const bool pure = thread->watch->pure;
    const bool seen = is_surely_pure(*thread) && !is_blind(*thread);
    std::uint64_t rounds = kRoundsBeforeTimer;
    if (!execution_.timers().empty()) {
      if (pure) rounds = seen ? kPureRoundsBeforeTimer : kBlindRoundsBeforeTimer;
      if (reads_clock(*thread)) rounds = ~std::uint64_t{0} / (2 * kMaxThreads);
    } else if (pure && !is_surely_pure(*thread)) {
      rounds = kLeastRoundsOfDoubt;
    } else if (!seen) {
      rounds = std::max(kLeastRoundsOfDoubt,
                        kLivelockRoundsPerStep * execution_.rules().max_steps / parked_.size());
    }
    patience += rounds;
  }
  if (idle_rounds_ >= patience) return false;
  const std::uint64_t burst = std::max(kFirstBurst, idle_rounds_ / (2 * parked_.size()));
  idle_rounds_ += burst;
  // If the loop ends now, it was not as pure as it looked, and parking it may have hidden a schedule.
  execution_.outcome().folded |= execution_.timers().empty();
  unpark(0, burst, Leave::alone);
  return true;
}

}  // namespace plait
