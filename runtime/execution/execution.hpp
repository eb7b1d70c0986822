// One execution: its threads, its scheduling points, and the decisions taken at them.
//
// A step is all that a thread does from one scheduling point to its next. A point stands before an
// operation, so the operation and the code after it belong to the same step.
#pragma once

#include <cstdint>
#include <string>

#include "execution/attachments.hpp"
#include "execution/hooked_code.hpp"
#include "execution/object.hpp"
#include "execution/recorder.hpp"
#include "execution/spinners.hpp"
#include "execution/stage.hpp"
#include "execution/thread.hpp"
#include "execution/timers.hpp"
#include "execution/unseen_calls.hpp"
#include "memory/address_map.hpp"
#include "strategies/fair.hpp"

namespace plait {

class Execution {
 public:
  // These two are for the worker's fiber.
  static Execution& begin(Stage& stage, Thread::Main main);
  // Runs it until it ends, with the result in `stage.outcome`, or pauses with no Pauser to tell.
  [[gnu::always_inline]] void proceed() {
    under_way_ = this;
    do {
      stage_.worker.switch_to<true>(self_->fiber);
    } while (stage_.pauser != nullptr && stage_.pauser->paused(*this));
    under_way_ = nullptr;
  }
  [[gnu::always_inline]] void pause() { self_->fiber.switch_to(stage_.worker); }
  // In place of another that does not watch.
  void follow(Strategy& strategy) { strategy_ = &strategy; }

  // For signal handlers: the execution that is under way, if any.
  static Execution* under_way() { return under_way_; }
  // The same, for code that knows that there is one. Its address is a constant, so finding it takes no time.
  static Execution& current() {
    auto* execution = pointer_to<Execution>(scratch::kFirstBlock);
    // In a register, it makes shorter code than a constant for each member.
    asm("" : "+r"(execution));
    return *execution;
  }

  explicit Execution(Stage& stage);

  [[nodiscard]] Thread& self() const { return *self_; }
  [[nodiscard]] Thread& thread(ThreadId id) const { return *static_cast<Thread*>(scene_.threads[index(id)]); }
  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] Stage& stage() const { return stage_; }
  [[nodiscard]] const Rules& rules() const { return stage_.rules; }
  [[nodiscard]] Outcome& outcome() const { return stage_.outcome; }
  [[nodiscard]] Recorder* recorder() const { return recorder_; }
  [[nodiscard]] Timers& timers() { return timers_; }
  [[nodiscard]] Spinners& spinners() { return spinners_; }
  [[nodiscard]] UnseenCalls& unseen_calls() { return unseen_calls_; }
  [[nodiscard]] HookedCode& hooked_code() { return hooked_code_; }
  [[nodiscard]] const AddressMap<Object>& objects() const { return objects_; }
  [[nodiscard]] std::uint64_t spurious_left() const { return spurious_left_; }
  [[nodiscard]] std::uint64_t faults() const { return faults_; }
  Attachments attachments;  // NOLINT(misc-non-private-member-variables-in-classes)

  Object& object(const volatile void* address, ObjectKind kind) {
    Object& found = objects_[address_of(address)];
    found.kind = kind;
    return found;
  }

  // Scheduling points

  // Before an operation that changes something, or may block.
  [[gnu::always_inline]] void reach(Op op, std::uintptr_t object = 0) {
    self_->watched = 0;
    point(op, object);
  }

  // The same, but the thread's spin watch goes on.
  [[gnu::always_inline]] void point(Op op, std::uintptr_t object) {
    Thread& self = *self_;
    self.op = op;
    self.object = object;
    schedule(self);
  }

  // Returns holding the lock. Until nobody holds it, the thread cannot be picked.
  [[gnu::always_inline]] void reach_and_take(Object& lock) {
    Thread& self = *self_;
    lock.contenders.add(self.member);
    if (lock.is_held()) scene_.runnable.remove(self.member);
    self.watched = 0;
    self.op = Op::lock;
    self.object = lock.address;
    self.wanted_lock = &lock;
    schedule(self);
    take(lock, self);
  }

  [[gnu::always_inline]] void take(Object& lock, const Thread& self) {
    lock.contenders.remove(self.member);
    if (lock.contenders.has_high_members()) [[unlikely]] {
      bar_contenders();
      just_taken_ = &lock;
    } else {
      scene_.runnable.remove_all(lock.contenders);
    }
    lock.holder = self.id;
    lock.holder_number = self.number;
    touch(lock.address, Access::acquire);
  }

  [[gnu::always_inline]] void give_back(Object& lock) {
    lock.holder = ThreadId::none;
    if (lock.contenders.has_high_members() && just_taken_ == &lock) [[unlikely]] {
      just_taken_ = nullptr;
    } else {
      scene_.runnable.add_all(lock.contenders);
    }
    touch(lock.address, Access::release);
  }

  // Unlocking or finishing only lets others go on, so it can join the step before it, unless somebody
  // could tell: by a try_lock, or by acting on something else that the step has shown them.
  [[gnu::always_inline]] void reach_release(Op op, std::uintptr_t object) {
    if (before_releases_ || published_ == scene_.steps) reach(op, object);
  }
  void publish() { published_ = scene_.steps; }
  void need_points_before_releases() { outcome().wanted.before_releases |= !before_releases_; }

  // Blocking

  // Blocks until wake() or the deadline, and returns false on a timeout. With `lock_after`, a thread that
  // is woken returns holding that lock.
  bool wait(Op op, Object* queue, Time deadline, Object* lock_after = nullptr);
  // The same without a call. After a switch the processor guesses each return wrong.
  [[gnu::always_inline]] bool wait_inline(Op op, Object* queue, Time deadline, Object* lock_after) {
    Thread& self = *self_;
    self.state = ThreadState::blocked;
    self.waits_in = op;
    self.lock_after = lock_after;
    scene_.runnable.remove(self.member);
    if (queue != nullptr) queue->add_waiter(self);
    if (deadline != kNever) [[unlikely]] {
      set_deadline(deadline);
    }
    reach(deadline != kNever ? Op::timeout : op, queue != nullptr ? queue->address : self.object);

    self.waits_in = Op::start;
    if (self.state == ThreadState::blocked) [[unlikely]] {
      time_out(queue, deadline);
      return false;
    }
    if (lock_after != nullptr) take(*lock_after, self);
    return true;
  }
  void wake(Thread& thread);
  // Decides on one of its waiters, which the caller must wake next.
  Thread& choose_waiter(Object& queue);
  void wake_one(Object& queue);
  void wake_all(Object& queue) {
    while (queue.first_waiter != nullptr) wake(*queue.first_waiter);
  }

  // Threads

  Thread& spawn(Thread::Main main, std::size_t stack_size);
  // Lets a later thread have the slot of one that has finished.
  void reclaim(Thread& finished);
  [[noreturn]] void finish();
  [[nodiscard]] std::uint32_t live_threads() const { return live_threads_; }

  // Decisions

  std::uint32_t decide(Choice choice, std::uint32_t count);
  bool decide_spurious() {
    outcome().offered_spurious = true;
    if (spurious_left_ == 0 || decide(Choice::spurious, 2) == 0) return false;
    --spurious_left_;
    return true;
  }
  // After a decision against a stale read: whether all of this execution's are sure to go that way. The model
  // then need not offer any more, and the schedule is that of an execution whose rules allow none.
  bool forgoes_stale_reads() {
    if (strategy_ == nullptr || !strategy_->forgoes_stale_reads()) return false;
    journal_.forgo_stale_reads();
    return true;
  }
  // Returns 0 if a call to the outside succeeds, or else which of `kinds` faults strikes it, from 1.
  std::uint32_t decide_fault(std::uint32_t kinds);

  // Telling the strategy, the detectors and the trace

  void touch(std::uintptr_t object, Access access) {
    if (watcher_ != nullptr) [[unlikely]] {
      watcher_->touch(object, access);
    }
  }
  [[nodiscard]] bool is_watched() const { return watcher_ != nullptr; }

  [[nodiscard]] bool has_many_threads() const { return has_many_threads_; }
  [[nodiscard]] const Hints& hints() const { return hints_; }
  void leave_footprint(const void* one, const void* other) const {
    if (looks_ahead_) self_->footprint.add(one, other);
  }
  // While the sum of the changes is positive, this thread's plain accesses are not checked.
  void ignore_accesses(int change) {
    self_->ignoring += change;
    self_->hints.suspend(self_->ignoring != 0);
    hints_ = self_->hints;
    if (change != 0) ignoring_ends_ = scene_.steps + 1;
  }
  // Whether some thread's accesses may have gone unchecked in that step, or a later one.
  [[nodiscard]] bool has_ignored_since(std::uint64_t step) const;

  // For an execution that is under way.
  void forget_hints();

  // Happens-before, which is tracked only for programs with hooks.
  [[nodiscard]] bool orders() const { return orders_; }
  [[gnu::always_inline]] void acquire(const VectorClock& released) {
    if (orders_) self_->clock.join(released);
  }
  [[gnu::always_inline]] void release(VectorClock& released) {
    if (!orders_) return;
    catch_up_with_libraries();
    released.join(self_->clock);
    self_->begin_epoch();
  }

  // The same, to a clock whose old times no longer count.
  [[gnu::always_inline]] void release_anew(VectorClock& released) {
    if (!orders_) return;
    catch_up_with_libraries();
    released = self_->clock;
    self_->begin_epoch();
  }

  // A timeout or a failed try_lock shows how far others have got, but orders nothing.
  void hear_without_order() {
    if (rules().is_revised) self_->timing_step = scene_.steps;
  }

  // A library that the thread has called may have synchronised it with anything that has happened so far.
  void catch_up_with_libraries() {
    if (!library_frames_are_unused && library_frame != 0) [[unlikely]] {
      catch_up_now();
    }
  }
  // The same before a scheduling point, after which more will have happened.
  void catch_up_early() {
    if (!library_frames_are_unused && rules().is_revised) [[unlikely]] {
      catch_up_with_libraries();
    }
  }
  // Whether any thread has called one, as far as stubs and traps show.
  [[nodiscard]] bool has_entered_library() const;
  // For a call that has just returned.
  void note_library_call();
  // From the handler of a library's trap.
  void enter_library(std::uintptr_t stack_pointer);

  // The event, if this execution is traced, for the caller to add to.
  Event* record(Op op, const Object* object = nullptr, std::int64_t value = 0) {
    if (recorder_ == nullptr) [[likely]] {
      return nullptr;
    }
    return recorder_->record(*this, op, object, value);
  }

  // Counts towards the default budget, in steps.
  void charge(std::uint64_t work) { work_ += work; }
  // Moves the step bound closer, for a thread that runs long between scheduling points.
  void count_as_steps(std::uint64_t steps) { scene_.steps += steps; }

  // From now on, `check` runs at every scheduling point.
  void check_each_state(void (*check)(Execution&)) {
    check_state_ = check;
    next_attention_ = 0;
  }

  // The same for the race detector.
  void check_each_step(void (*check)(Execution&)) {
    check_step_ = check;
    next_attention_ = 0;
  }

  // From now on, `check` may wake threads whenever none can run. `stuck` says that a hang comes next.
  void check_when_idle(void (*check)(Execution&, bool stuck)) { check_idle_ = check; }

  // Ending

  [[noreturn]] void complete() { end(Ending::completed); }
  [[noreturn]] void fail(FailureKind kind, std::string message, std::uint64_t detail = 0);
  [[noreturn]] void refuse(std::string why);
  // At a call that the recording cannot answer. That is neither a failure nor a pass.
  [[noreturn]] void leave_recording(std::string call);
  // For the watchdog, from a signal handler: the thread has looped for a long time without a point.
  void stall();
  [[nodiscard]] bool has_ended() const { return has_ended_; }

  // Runs `call` on a thread's own fiber. Only for tracing.
  void visit(Thread& thread, void (*call)(Execution&, Thread&));

 private:
  friend class Spinners;

  [[gnu::always_inline]] void schedule(Thread& from) {
    Thread& next = pick();
    if (scene_.current == from.id) return;
    self_ = &next;
    hints_ = next.hints;
    from.fiber.switch_to(next.fiber);
    if (has_chores_) [[unlikely]] {
      do_chores(from);
    }
  }

  [[gnu::always_inline]] Thread& pick() {
    const std::uint64_t runnable = scene_.runnable.low_bits();
    ThreadId id{};
    if (++scene_.steps >= next_attention_ || runnable == 0 || !scene_.runnable.is_small()) [[unlikely]] {
      id = pick_with_care();
    } else if ((runnable & (runnable - 1)) == 0) {
      id = ThreadId{static_cast<std::uint32_t>(std::countr_zero(runnable))};
    } else {
      id = ask();
    }
    Thread& next = thread(id);
    scene_.current = id;
    scene_.checksum = (std::rotl(scene_.checksum, 23) ^ (index(id) << 8 | static_cast<unsigned>(next.op))) *
                      0x9e3779b97f4a7c15;
    return next;
  }

  [[gnu::always_inline]] ThreadId ask() {
    const ThreadId id = strategy_->pick(scene_);
    if (id == ThreadId::none) [[unlikely]] {
      end(Ending::abandoned);
    }
    journal_.add(Choice::thread, index(id), scene_.checksum);
    return id;
  }

  // Most locks are given back in the step that takes them, so a crowd of contenders stays in `runnable` until
  // something looks at that.
  void bar_contenders() {
    if (just_taken_ != nullptr) [[unlikely]] {
      scene_.runnable.remove_all(std::exchange(just_taken_, nullptr)->contenders);
    }
  }

  [[nodiscard]] const std::uintptr_t& library_frame_of(const Thread& thread) const;
  void catch_up_now();
  void set_traps();
  void plan_attention();
  ThreadId pick_with_care();
  void keep_time();
  void pass_step_bound();
  [[nodiscard]] bool is_idle() const;
  void end_idleness();
  void set_deadline(Time deadline);
  void time_out(const Object* queue, Time deadline);
  void leave_queue(Thread& thread);
  ThreadId free_slot();
  void become_many();
  void serve_visits(Thread& thread);
  void fetch(const Thread& thread) const;
  void do_chores(Thread& thread);
  [[nodiscard]] std::uint64_t positions_of_all() const;
  [[noreturn]] void hang(FailureKind kind, std::string message);
  [[noreturn]] void refuse_stall();
  [[noreturn]] void end(Ending ending);

  static inline Execution* under_way_ = nullptr;

  Thread* self_ = nullptr;
  Hints hints_{ThreadId::first};        // a copy of its own
  bool has_many_threads_ = false;       // more than VectorClock::Front can tell of
  bool has_chores_;                     // after each switch
  bool looks_ahead_ = false;            // among very many threads
  const Object* just_taken_ = nullptr;  // a lock whose contenders have yet to be barred
  Scene scene_;
  std::uint64_t next_attention_ = 0;  // the step at which pick() next takes its slow path
  Strategy* strategy_;
  Strategy* watcher_;
  Recorder* recorder_;
  Journal& journal_;
  std::uint64_t published_ = ~std::uint64_t{0};
  bool before_releases_;
  bool orders_;
  AddressMap<Object> objects_;
  std::uint64_t spurious_left_;
  std::uint64_t faults_ = 0;
  std::uint64_t work_ = 0;

  Stage& stage_;
  Timers timers_;
  Spinners spinners_;
  ClockGraph clocks_;
  HookedCode hooked_code_;
  UnseenCalls unseen_calls_;
  std::uint32_t trapped_libraries_ = ~0U;
  Fair fair_;
  std::uint64_t next_tick_;
  std::uint32_t live_threads_ = 0;
  ThreadNumber threads_made_ = 0;
  SpareSlots orphans_;  // that detached threads have left
  scratch::Vector<Thread*> stalled_;
  std::uint32_t stalls_in_vain_ = 0;
  std::uint64_t stall_ends_ = 0;  // the step at which a stalled thread runs again, whatever the others do
  Thread* resumed_stall_ = nullptr;
  bool has_ended_ = false;
  void (*check_state_)(Execution&) = nullptr;
  void (*check_step_)(Execution&) = nullptr;
  std::uint64_t ignoring_ends_ = 0;  // the step after the latest in which a thread began or stopped that
  void (*check_idle_)(Execution&, bool) = nullptr;
  Thread* visitor_ = nullptr;
  void (*visit_)(Execution&, Thread&) = nullptr;
};

}  // namespace plait
