// How threads come into an execution and leave it.
#include <fmt/core.h>
#include <signal.h>

#include <optional>
#include <utility>

#include "execution/execution.hpp"
#include "execution/fiber_mould.hpp"
#include "support/error.hpp"

namespace plait {
namespace {

// When a detached thread ends depends on the schedule, and so would the addresses of whoever got its slot.
// Such slots are left alone until there are this many.
constexpr std::uint32_t kSlotsBeforeReuse = 256;
constexpr std::uint32_t kThreadsThatFitTheCache = 256;
constexpr std::size_t kBytesCopiedInAStep = 1024;

// For the first slots. With more threads than this, their starts are a small part of an execution.
constinit FiberMould moulds[16];

auto links_in(const Execution& execution) {
  return [&execution](ThreadId id) -> std::uint32_t& { return execution.thread(id).spare_link; };
}

}  // namespace

[[gnu::always_inline]] inline Thread::Thread(Execution& owner, ThreadId thread_id, const Slot& slot)
    : execution(owner), id(thread_id), stack(slot.stack) {
  frame = stack.end;
  scrubs = execution.stage().pauser != nullptr;
}

[[gnu::always_inline]] inline ThreadId Execution::free_slot() {
  if (self_ != nullptr && !self_->spare.empty()) return self_->spare.pop(links_in(*this));
  if (!orphans_.empty() && scene_.thread_count() >= kSlotsBeforeReuse) {
    touch(0, Access::everything);
    return orphans_.pop(links_in(*this));
  }
  if (scene_.thread_count() == kMaxThreads) {
    refuse(fmt::format("The program has more than {} threads at once, which is Plait's limit.", kMaxThreads));
  }
  return ThreadId{scene_.thread_count()};
}

void Execution::become_many() {
  has_many_threads_ = true;
  // Questions to the graph take memory, and which are asked depends on what the shadow has kept.
  if (watcher_ != nullptr && watcher_->relies_on_addresses()) clocks_.settle();
  Loans::forget_sites();
  for (std::uint32_t i = 0; orders_ && i < VectorClock::kFirst; ++i)
    thread(ThreadId{i}).loans = &scratch::make<Loans>();
}

Thread& Execution::spawn(Thread::Main main, std::size_t stack_size) {
  unseen_calls_.collect(ThreadId::none, scene_.steps);
  const ThreadId id = free_slot();
  const Slot* slot = nullptr;
  try {
    slot = &stage_.slots.prepare(index(id), stack_size);
  } catch (const Error& error) {
    refuse(error.what());
  }
  std::optional<VectorClock> inherited;
  std::uint32_t last_epoch = 0;
  Loans* loans = &Loans::none;
  if (index(id) == scene_.thread_count()) {
    scene_.threads.push_back(scratch::room_for<Thread>());
    if (scene_.thread_count() > VectorClock::kFirst) [[unlikely]] {
      if (orders_) loans = &scratch::make<Loans>();
      if (!has_many_threads_) become_many();
    }
    stage_.slots_used = std::max(stage_.slots_used, scene_.thread_count());
  } else {
    stage_.slots.renew(index(id));
    charge(slot->control.size() / kBytesCopiedInAStep);
    // Whatever was done to the old thread's stack is in the new one's past.
    inherited = thread(id).clock;
    last_epoch = thread(id).epoch;
    loans = thread(id).loans;
    thread(id).clock.clear();
  }
  Thread& child = *new (&thread(id)) Thread(*this, id, *slot);
  const auto body = [id, main] {
    Execution& execution = current();
    Thread& self = execution.thread(id);
    if (execution.recorder() != nullptr) execution.serve_visits(self);
    // Even the first step needs a saved state before it.
    if (id == ThreadId::first && execution.stage().pauser != nullptr) execution.pause();
    main(self);
  };
  if (index(id) < std::size(moulds) && !inherited) [[likely]] {
    moulds[index(id)].cast(child.fiber, reinterpret_cast<std::uintptr_t>(main), slot->room_for_frames(),
                           slot->thread_pointer, body);
  } else {
    new (&child.fiber) Fiber(slot->room_for_frames(), slot->thread_pointer, body);
  }
  child.loans = loans;
  child.number = threads_made_++;
  if (++live_threads_ > kThreadsThatFitTheCache) has_chores_ = looks_ahead_ = true;
  scene_.runnable.add(id);
  if (self_ != nullptr) {
    release(child.clock);
    touch(index(id), Access::wake);
  }
  if (inherited) {
    child.clock.join(*inherited);
    child.epoch = last_epoch;
  }
  child.begin_epoch();
  if (recorder_ != nullptr) recorder_->spawned(*this, child);
  return child;
}

void Execution::reclaim(Thread& finished) {
  if (finished.id == ThreadId::first) return;
  SpareSlots& list = finished.detached ? orphans_ : self_->spare;
  list.push_all(finished.spare, links_in(*this));
  list.push(finished.id, links_in(*this));
}

void Execution::finish() {
  self_->state = ThreadState::finished;
  looks_ahead_ = --live_threads_ > kThreadsThatFitTheCache;
  scene_.runnable.remove(self_->id);
  reach(Op::finish);
  std::unreachable();
}

void Execution::visit(Thread& thread, void (*call)(Execution&, Thread&)) {
  if (&thread == self_) {
    call(*this, thread);
    return;
  }
  visitor_ = self_;
  visit_ = call;
  self_->fiber.switch_to(thread.fiber);
  visitor_ = nullptr;
}

void Execution::serve_visits(Thread& thread) {
  while (visitor_ != nullptr) {
    visit_(*this, thread);
    thread.fiber.switch_to(visitor_->fiber);
  }
  if (scene_.steps == stage_.break_at && scene_.steps != 0) raise(SIGTRAP);
}

}  // namespace plait
