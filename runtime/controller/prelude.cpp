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
constexpr std::size_t kMostBytes = std::size_t{256} << 20;

std::vector<std::byte> copy_of(Range range) {
  return {pointer_to(range.begin), pointer_to(round_up(range.end, UndoList::kChunk))};
}

// Even a write that changes nothing would give the reset a page more.
void set_errno(int number) {
  if (errno != number) errno = number;
}

}  // namespace

// The race detector's hints point into kept memory, so a copy of that must lack nothing.
[[gnu::always_inline]] inline bool Prelude::is_current() const {
  return saved_ && snapshot_->has_mark() && saved_->kept_generation == scratch::kept_generation &&
         saved_->kept_top == scratch::kept_top && saved_->rules == stage_.rules;
}

Execution& Prelude::begin_at_start(Thread::Main main) {
  if (snapshot_ != nullptr) snapshot_->move_to(false);
  set_errno(0);
  system_calls::arm();
  return Execution::begin(stage_, main);
}

Execution& Prelude::run_and_save(Thread::Main main) {
  saved_.reset();
  waited_ = 0;
  patience_ = std::min(2 * patience_, kMostPatience);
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
  const int error_number = errno;
  system_calls::disarm();
  if (snapshot_->mark(stage_.slots_used)) {
    Saved& saved =
        saved_.emplace(Saved{stage_.rules, outcome, stage_.slots_used, error_number, scratch::kept_generation,
                             scratch::kept_top, copy_of(scratch::used()), copy_of(scratch::kept())});
    saved.undo.add_copy(pointer_to(scratch::used().begin), saved.scratch);
    saved.undo.add_copy(pointer_to(scratch::kept().begin), saved.kept);
  }
  set_errno(error_number);
  system_calls::arm();
  return execution;
}

[[gnu::always_inline]] inline Execution& Prelude::load() {
  const Saved& saved = *saved_;  // NOLINT(bugprone-unchecked-optional-access): it is current.
  snapshot_->move_to(true);
  saved.undo.apply();
  stage_.outcome.start_from(saved.outcome);
  stage_.slots_used = saved.slots_used;
  set_errno(saved.error_number);
  system_calls::arm();
  Execution& execution = Execution::current();
  execution.follow(*stage_.strategy);
  return execution;
}

Execution& Prelude::begin_execution(Thread::Main main) {
  if (snapshot_ != nullptr && !stage_.strategy->watches() && stage_.recorder == nullptr) {
    if (is_current()) [[likely]] {
      return load();
    }
    // Coverage counters and recordings count what each execution does.
    if (++waited_ >= patience_ && !counters::present && stage_.rules.recording == 0)
      return run_and_save(main);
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
