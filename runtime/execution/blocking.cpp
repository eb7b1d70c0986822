// How threads block, time out and are woken.
#include "execution/execution.hpp"
#include "execution/waiter_index.hpp"

namespace plait {
namespace {

constexpr std::uint32_t kShortQueue = 16;

}  // namespace

bool Execution::wait(Op op, Object* queue, Time deadline, Object* lock_after) {
  return wait_inline(op, queue, deadline, lock_after);
}

void Execution::set_deadline(Time deadline) {
  self_->deadline = deadline;
  timers_.add(*self_);
  outcome().timed = true;
  next_attention_ = 0;
}

[[gnu::always_inline]] inline void Execution::leave_queue(Thread& thread) {
  thread.state = ThreadState::runnable;
  if (thread.queue != nullptr) thread.queue->remove_waiter(thread);
  if (thread.deadline != kNever) [[unlikely]] {
    timers_.remove(thread);
    scene_.runnable.remove(thread.id);
    if (&thread == self_) scene_.runnable.add(thread.id);
  }
}

void Execution::time_out(const Object* queue, Time deadline) {
  const bool early = deadline > timers_.now();
  leave_queue(*self_);
  if (early) timers_.skip_to(deadline);
  hear_without_order();
  touch(0, Access::everything);
  if (Event* event = record(Op::timeout, queue)) event->unlucky = early;
}

void Execution::wake(Thread& thread) {
  leave_queue(thread);
  Object* lock = thread.lock_after;
  thread.op = lock != nullptr ? Op::lock : thread.waits_in;
  if (lock != nullptr) {
    thread.object = lock->address;
    bar_contenders();
    lock->contenders.add(thread.member);
  }
  if (lock == nullptr || !lock->is_held()) {
    scene_.runnable.add(thread.member);
    publish();
  }
  touch(index(thread.id), Access::wake);
  if (recorder_ != nullptr) [[unlikely]] {
    recorder_->involve(thread);
  }
}

Thread& Execution::choose_waiter(Object& queue) {
  // Any waiter may wake, and some deadlocks need an unlucky one.
  std::uint32_t rank = decide(Choice::waiter, queue.waiters);
  if (queue.waiters > kShortQueue) [[unlikely]] {
    if (queue.waiter_index == nullptr) queue.waiter_index = &scratch::make<WaiterIndex>();
    return queue.waiter_index->take(queue, rank, [this](ThreadId id) -> Thread& { return thread(id); });
  }
  Thread* waiter = queue.first_waiter;
  for (; rank > 0; --rank) waiter = waiter->next_waiter;
  return *waiter;
}

void Execution::wake_one(Object& queue) {
  if (queue.first_waiter == nullptr) return;
  Thread& waiter = choose_waiter(queue);
  // No strategy has foreseen it, and it may well run next.
  if (looks_ahead_) [[unlikely]] {
    fetch(waiter);
  }
  wake(waiter);
}

}  // namespace plait
