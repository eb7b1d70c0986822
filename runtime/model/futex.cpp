#include "model/futex.hpp"

#include <cerrno>

#include "model/weak_memory.hpp"

namespace plait {

// The kernel reads the word after a full fence. Callers rely on that: a waker that changes the word later
// cannot miss what the waiter did before, such as counting itself in.
void Futex::read_as_kernel() {
  if (!execution_.orders()) return;
  WeakMemory& model = WeakMemory::of(execution_);
  model.fence(Order::seq_cst);
  // The word may be the first half of a wider atomic.
  History& history =
      model.history_of(object_, object_.history != nullptr ? object_.history->size : sizeof word_);
  model.read(history, history.count - 1, Order::seq_cst, false);
  model.commit();
}

long Futex::wait(std::uint32_t expected, std::uint32_t mask, Time deadline) {
  reach(Op::futex_wait);
  record(Op::futex_wait, word_ == expected ? 1 : 0);
  read_as_kernel();
  if (word_ != expected) return -EAGAIN;
  if (execution_.decide_spurious()) {
    execution_.reach(Op::spurious_wakeup, object_.address);
    record(Op::spurious_wakeup);
    return 0;
  }
  self().wake_mask = mask;
  return execution_.wait(Op::futex_wait, &object_, deadline) ? 0 : -ETIMEDOUT;
}

long Futex::wake(std::uint32_t most, std::uint32_t mask) {
  // Waking a word that has been freed is harmless, and correct locks do it.
  execution_.reach(Op::futex_wake, object_.address);
  execution_.touch(object_.address, Access::write);
  record(Op::futex_wake);
  return wake_now(most, mask);
}

long Futex::wake_now(std::uint32_t most, std::uint32_t mask) {
  // The word may have been freed, and another primitive made in its place.
  if (object_.first_waiter == nullptr || object_.first_waiter->waits_in != Op::futex_wait) return 0;
  const auto next_match = [&](Thread* waiter) {
    while (waiter != nullptr && (waiter->wake_mask & mask) == 0) waiter = waiter->next_waiter;
    return waiter;
  };
  // No waiter has an empty mask.
  const bool matches_any = mask == ~0U;
  std::uint32_t matches = matches_any ? object_.waiters : 0;
  for (Thread* waiter = next_match(matches_any ? nullptr : object_.first_waiter); waiter != nullptr;
       waiter = next_match(waiter->next_waiter)) {
    ++matches;
  }
  const bool all = most >= matches;
  const auto next_woken = [&]() -> Thread& {
    if (matches_any && !all) return execution_.choose_waiter(object_);
    Thread* waiter = next_match(object_.first_waiter);
    for (std::uint32_t skip = all ? 0 : execution_.decide(Choice::waiter, matches); skip > 0; --skip)
      waiter = next_match(waiter->next_waiter);
    return *waiter;
  };
  long woken = 0;
  for (; woken < most && matches > 0; ++woken, --matches) {
    Thread& waiter = next_woken();
    // The kernel orders the waker before the woken, and precompiled locks show Plait nothing else.
    execution_.release(waiter.clock);
    execution_.wake(waiter);
  }
  return woken;
}

long Futex::requeue(std::uint32_t most, std::uint32_t most_moved, std::uint32_t* target,
                    const std::uint32_t* expected) {
  reach(Op::futex_wake);
  if (expected != nullptr && word_ != *expected) return -EAGAIN;
  record(Op::futex_wake);
  long count = wake_now(most, ~0U);
  Object& queue = execution_.object(target, ObjectKind::futex);
  execution_.touch(queue.address, Access::write);
  for (; most_moved > 0 && object_.first_waiter != nullptr && &queue != &object_; --most_moved, ++count) {
    Thread& waiter = *object_.first_waiter;
    object_.remove_waiter(waiter);
    queue.add_waiter(waiter);
    waiter.object = queue.address;
  }
  return count;
}

}  // namespace plait
