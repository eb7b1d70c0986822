#include "controller/prelude.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "detectors/system_calls.hpp"
#include "memory/counters.hpp"
#include "memory/shared_memory.hpp"

namespace plait {
namespace {

constexpr std::uint32_t kMostPatience = 4096;
constexpr std::uint32_t kLoadsPerSaving = 256;
constexpr std::size_t kSmallShadow = 16 << 10;
constexpr std::size_t kMostBytes = std::size_t{256} << 20;

}  // namespace

Prelude::Ambient Prelude::Ambient::now() { return {errno, processor::loose_floating_point_state()}; }

[[gnu::always_inline]] inline void Prelude::Ambient::put_back() const {
  // Even a write that changes nothing would give the reset a page more.
  if (errno != error_number) errno = error_number;
  if (processor::loose_floating_point_state() != floating_point)
    processor::set_loose_floating_point_state(floating_point);
}

// The race detector's hints point into kept memory, so they hold only if a copy of that lacks nothing.
[[gnu::always_inline]] inline bool Prelude::is_current() {
  if (!saved_ || !snapshot_->has_mark() || saved_->rules != stage_.rules) return false;
  if (saved_->kept_generation == scratch::kept_generation && saved_->kept_top == scratch::kept_top)
      [[likely]] {
    return true;
  }
  saved_->cuts_back |= scratch::is_kept_in_vain();
  return saved_->cuts_back;
}

Execution& Prelude::begin_at_start(Thread::Main main) {
  if (snapshot_ != nullptr) snapshot_->move_to(false);
  at_start_.put_back();
  system_calls::arm();
  return Execution::begin(stage_, main);
}

Execution& Prelude::run_and_save(Thread::Main main) {
  saved_.reset();
  waited_ = 0;
  Strategy* decider = std::exchange(stage_.strategy, static_cast<Strategy*>(this));
  const std::uint64_t blocks = SharedMemory::blocks_in_use();
  Execution& execution = begin_at_start(main);
  execution.proceed();
  stage_.strategy = decider;
  if (execution.has_ended()) return execution;
  execution.follow(*decider);

  const Outcome& outcome = stage_.outcome;
  if (system_calls::any_made() || SharedMemory::blocks_in_use() != blocks || outcome.observed ||
      outcome.wanted != Refinements() || scratch::used().size() + scratch::kept().size() > kMostBytes) {
    return execution;
  }
  const Ambient ambient = Ambient::now();
  system_calls::disarm();
  if (snapshot_->mark(stage_.slots_used)) {
    Saved& saved = saved_.emplace(Saved{stage_.rules, outcome, stage_.slots_used, ambient,
                                        scratch::kept_generation, scratch::kept_top});
    saved.cuts_back = scratch::is_kept_in_vain();
    saved.undo.add_copy_of(scratch::used());
    saved.undo.add_copy_of(scratch::kept());
  }
  ambient.put_back();
  system_calls::arm();
  return execution;
}

[[gnu::always_inline]] inline Execution& Prelude::load() {
  const Saved& saved = *saved_;  // NOLINT(bugprone-unchecked-optional-access): it is current.
  snapshot_->move_to(true);
  saved.undo.apply();
  stage_.outcome.start_from(saved.outcome);
  stage_.slots_used = saved.slots_used;
  saved.ambient.put_back();
  system_calls::arm();
  Execution& execution = Execution::current();
  execution.follow(*stage_.strategy);
  if (saved.cuts_back) [[unlikely]] {
    scratch::kept_top = saved.kept_top;
    scratch::rearrange_kept();
  }
  // The search for unseen writes has to see each execution's first use of an address.
  if (saved.cuts_back || stage_.rules.checks_frames) [[unlikely]] {
    execution.forget_hints();
  }
  return execution;
}

Execution& Prelude::begin_execution(Thread::Main main) {
  if (snapshot_ != nullptr && !stage_.strategy->watches() && stage_.recorder == nullptr) {
    if (is_current()) [[likely]] {
      // Only an execution from the start finds out whether most of a large shadow has fallen idle.
      if (++loads_ % kLoadsPerSaving != 0 || scratch::kept().size() <= kSmallShadow) return load();
      return run_and_save(main);
    }
    // Coverage counters and recordings count what each execution does.
    if (++waited_ >= patience_ && !counters::present && stage_.rules.recording == 0) {
      patience_ = std::min(2 * patience_, kMostPatience);
      return run_and_save(main);
    }
  }
  return begin_at_start(main);
}

ThreadId Prelude::pick(const Scene& scene) {
  Execution::current().pause();
  return stage_.strategy->pick(scene);
}

std::uint32_t Prelude::choose(const Scene& scene, Choice choice, std::uint32_t count) {
  Execution::current().pause();
  return stage_.strategy->choose(scene, choice, count);
}

}  // namespace plait
