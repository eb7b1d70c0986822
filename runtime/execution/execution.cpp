// Starting an execution, and taking its decisions.
#include "execution/execution.hpp"

#include <fmt/core.h>
#include <signal.h>

#include <algorithm>

#include "support/prefetch.hpp"

namespace plait {
namespace {

// Time passes, and the controller hears from the worker, once in this many steps.
constexpr std::uint64_t kStepsPerTick = 1024;
constexpr Time kStepDuration = 1000;
// Past the step bound, a fair schedule gets this many times as long to end the execution.
constexpr std::uint64_t kFairFactor = 20;
// What a step uses of these records lies at their starts.
constexpr std::size_t kBusyBytesOfThread = 320;
constexpr std::size_t kBusyBytesOfLock = 128;

}  // namespace

Execution& Execution::begin(Stage& stage, Thread::Main main) {
  scratch::clear();
  stage.follows_crash = stage.outcome.ending == Ending::failed && stage.outcome.kind == FailureKind::crash;
  stage.outcome.start_from({});
  stage.slots_used = 0;
  auto& execution = scratch::make<Execution>(stage);
  under_way_ = &execution;
  execution.self_ = &execution.spawn(main, Slots::kUsualStack);
  return execution;
}

[[gnu::always_inline]] inline void Execution::plan_attention() {
  const bool every_step = watcher_ != nullptr || recorder_ != nullptr || spinners_.any_parked() ||
                          !timers_.empty() || strategy_ == nullptr || check_state_ != nullptr ||
                          check_step_ != nullptr || rules().refinements.traps_libraries;
  next_attention_ = every_step ? 0 : std::min(next_tick_, rules().max_steps + 1);
}

Execution::Execution(Stage& stage)
    : has_chores_(stage.recorder != nullptr),
      strategy_(stage.strategy),
      watcher_(stage.strategy->watches() ? stage.strategy : nullptr),
      recorder_(stage.recorder),
      journal_(stage.journal),
      before_releases_(stage.rules.refinements.before_releases),
      orders_(stage.program.hooks),
      spurious_left_(stage.rules.spurious),
      stage_(stage),
      timers_(scene_, stage.rules.time_skip),
      spinners_(*this),
      hooked_code_(stage.program.hooked_code),
      next_tick_(kStepsPerTick) {
  clocks_.make_current();
  Object::frames_may_die = stage.rules.checks_frames;
  scene_.threads.reserve(8);
  plan_attention();
  if (stage.rules.refinements.traps_libraries) set_traps();
  for (const std::uintptr_t mutex : stage.program.quiet_mutexes) objects_[mutex].quiet = true;
}

// Among many threads, each has left the caches by its next step. So it is fetched meanwhile: its record
// two steps ahead, and what that points to one step ahead.
void Execution::do_chores(Thread& thread) {
  if (recorder_ != nullptr) serve_visits(thread);
  has_chores_ = recorder_ != nullptr || looks_ahead_;
  if (!looks_ahead_ || strategy_ == nullptr) return;
  const Forecast forecast = strategy_->forecast(scene_);
  if (index(forecast.next) < scene_.thread_count()) fetch(this->thread(forecast.next));
  if (index(forecast.after_next) < scene_.thread_count())
    prefetch_lines(address_of(&this->thread(forecast.after_next)), kBusyBytesOfThread);
}

void Execution::fetch(const Thread& thread) const {
  // Each of these two takes a walk of the page tables, and they can be made at once.
  __builtin_prefetch(pointer_to(thread.frame));
  __builtin_prefetch(pointer_to(thread.arena_end != 0 ? thread.arena_end : thread.frame));
  prefetch_lines(thread.frame - 192, 320);
  // The processor never remembers that a page is missing, so a null pointer costs a search each time.
  if (thread.object != 0) __builtin_prefetch(pointer_to(thread.object));
  if (const Object* lock = thread.wanted_lock) prefetch_lines(address_of(lock), kBusyBytesOfLock);
  if (thread.arena_end != 0) {
    __builtin_prefetch(&Slots::arena(index(thread.id)));
    if (orders_) __builtin_prefetch(&Hints::common_place_of(thread.arena_end + sizeof(Heap::Header)));
  }
  if (!orders_) return;
  thread.loans->prefetch();
  thread.footprint.prefetch();
  if (!library_frames_are_unused) __builtin_prefetch(&library_frame_of(thread));
}

ThreadId Execution::pick_with_care() {
  bar_contenders();
  if (scene_.steps < next_attention_ && scene_.runnable.has_several()) return ask();
  if (!timers_.empty()) unseen_calls_.collect(self_->id, scene_.steps - 1);
  if (resumed_stall_ != nullptr) refuse_stall();
  if (check_step_ != nullptr) check_step_(*this);
  if (check_state_ != nullptr) check_state_(*this);
  if (scene_.steps >= next_tick_) keep_time();
  if (scene_.steps > rules().max_steps) pass_step_bound();
  if (spinners_.any_parked()) spinners_.check();
  if (!stalled_.empty() && (scene_.steps >= stall_ends_ || (scene_.runnable.empty() && timers_.empty()))) {
    return stalled_.front()->id;
  }
  if (is_idle()) end_idleness();
  if (stage_.pauser != nullptr && strategy_ != nullptr && stage_.pauser->wants_pause(scene_)) pause();

  if (rules().refinements.traps_libraries) set_traps();
  plan_attention();

  ThreadId id{};
  if (strategy_ == nullptr) {
    id = fair_.pick(scene_);
  } else if (scene_.runnable.has_several()) {
    id = ask();
  } else if (id = scene_.runnable.next_from(0);
             watcher_ != nullptr && watcher_->pick(scene_) == ThreadId::none) {
    end(Ending::abandoned);
  }
  if (recorder_ != nullptr) recorder_->picked(*this, id);
  // Any other thread stops for the debugger once it is running, in serve_visits().
  if (scene_.steps == stage_.break_at && id == self_->id) raise(SIGTRAP);
  return id;
}

void Execution::keep_time() {
  next_tick_ = scene_.steps + kStepsPerTick;
  journal_.beat();
  if (journal_.stop_requested()) end(Ending::abandoned);
  // Past the bound time speeds up, so that threads that keep busy until a long sleep is over get there.
  const std::uint64_t doublings =
      scene_.steps <= rules().max_steps ? 0 : 2 * scene_.steps / rules().max_steps;
  timers_.pass(Time{kStepsPerTick} * kStepDuration << std::min<std::uint64_t>(doublings, 32));
  spinners_.nudge();
}

void Execution::pass_step_bound() {
  if (!stalled_.empty()) return;
  if (rules().endless) end(Ending::cut);
  outcome().overran = true;
  strategy_ = nullptr;
  watcher_ = nullptr;
  if (scene_.steps / (kFairFactor + 1) < rules().max_steps) return;
  hang(FailureKind::livelock,
       fmt::format("The threads were still running after {} steps, most of them under a fair schedule. If "
                   "they are meant to run for ever, set `endless`; if they need longer, raise `max-steps`.",
                   scene_.steps));
}

bool Execution::is_idle() const {
  return timers_.empty() ? scene_.runnable.empty() : scene_.early.includes(scene_.runnable);
}

void Execution::end_idleness() {
  // A timeout that may fire early did not need the others to stop first.
  if (scene_.early.empty()) touch(0, Access::quiescence);
  if (check_idle_ != nullptr) check_idle_(*this, false);
  if (!is_idle() || spinners_.resume_one()) return;
  if (check_idle_ != nullptr && timers_.empty()) check_idle_(*this, true);
  if (!is_idle()) return;
  if (!timers_.empty()) {
    timers_.idle();
    spinners_.time_has_passed();
  } else if (spinners_.any_parked()) {
    hang(FailureKind::livelock, "A loop waits for a change that no thread is left to make.");
  } else {
    hang(FailureKind::deadlock, "");
  }
}

std::uint32_t Execution::decide(Choice choice, std::uint32_t count) {
  if (count < 2) return 0;
  bar_contenders();
  if (strategy_ == nullptr) return fair_.choose(choice, count);
  const std::uint32_t answer = strategy_->choose(scene_, choice, count);
  if (answer == Strategy::kAbandon) end(Ending::abandoned);
  journal_.add(choice, answer, scene_.checksum);
  return answer;
}

std::uint32_t Execution::decide_fault(std::uint32_t kinds) {
  outcome().offered_faults = true;
  const std::uint32_t fault = faults_ < rules().faults ? decide(Choice::fault, kinds + 1) : 0;
  faults_ += fault != 0 ? 1 : 0;
  return fault;
}

bool Execution::has_ignored_since(std::uint64_t step) const {
  return ignoring_ends_ > step || std::ranges::any_of(scene_.threads, [](const Pending* pending) {
           return static_cast<const Thread*>(pending)->ignoring != 0;
         });
}

void Execution::forget_hints() {
  Hints::forget_all();
  for (std::uint32_t i = 0; i < scene_.thread_count(); ++i) {
    Thread& other = thread(ThreadId{i});
    other.hints.suspend(other.ignoring != 0);
  }
  hints_ = self_->hints;
}

}  // namespace plait
