#include "model/atomic.hpp"

#include <algorithm>
#include <cstring>

#include "detectors/races.hpp"

namespace plait {
namespace {

constexpr const char* kOrderNames[] = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};

}  // namespace

[[gnu::always_inline]] inline void Atomic::locate(const Operation& operation) {
  execution_.charge(3);
  history_ = &model_.history_of(object_, size_);
  place_ = stepped_ ? model_.choose(*history_, operation) : history_->count - 1;
  is_stale_ = place_ + 1 < history_->count;
  // Reading it again may give something else, although memory has not changed.
  if (is_stale_) self().watched = 0;
}

[[gnu::always_inline]] inline Event* Atomic::show(Op op, const void* value, Order order) {
  Event* event = stepped_ ? record(op) : nullptr;
  if (event != nullptr) [[unlikely]] {
    fill_in(*event, value, order);
  }
  return event;
}

[[gnu::cold]] void Atomic::fill_in(Event& event, const void* value, Order order) {
  std::memcpy(&event.value, value, std::min<std::size_t>(size_, sizeof event.value));
  if (size_ == 4) event.value = static_cast<std::int32_t>(event.value);
  event.text = kOrderNames[static_cast<int>(order)];
  if (is_stale_) event.missed = history_->newest().traced;
  traced_ = execution_.recorder()->trace().events.size() - 1;
}

[[gnu::always_inline]] inline void Atomic::read(Order order, bool is_update) {
  model_.read(*history_, place_, order, is_update);
  // The guard of a static is released by a call, and read by an atomic load.
  if (acquires(order)) acquired();
}

[[gnu::always_inline]] inline void Atomic::write(const void* value, Order order, bool is_update) {
  // Before the release, so that whoever acquires it is ordered after this very access.
  finish(Use::kWrite);
  Store& store = model_.write(*history_, place_, value, order, is_update);
  if (traced_) store.traced.emplace(*traced_);
  if (!is_stale_) copy_value(memory_, value, size_);
  execution_.publish();
}

[[gnu::always_inline]] inline void Atomic::finish(std::uint8_t kind) {
  RaceDetector* races = execution_.attachments.races;
  if (races != nullptr && self().ignoring == 0)
    races->check(self(), object_.address, size_, kind | Use::kAtomic);
}

void Atomic::load(void* result, Order order) {
  execution_.catch_up_early();
  stepped_ = reach_attempt(Op::load, memory_, size_);
  locate({Operation::Kind::load, order});
  copy_value(result, found(), size_);
  show(Op::load, result, order);
  read(order, false);
  finish(0);
  model_.commit();
}

void Atomic::store(const void* value, Order order) {
  execution_.catch_up_early();
  reach(Op::store);
  locate({Operation::Kind::store, order});
  show(Op::store, value, order);
  write(value, order, false);
  model_.commit();
}

void Atomic::update(void* previous, Modify modify, const void* operand, Order order) {
  execution_.catch_up_early();
  stepped_ = reach_attempt(Op::update, memory_, size_);
  locate({Operation::Kind::update, order});
  copy_value(previous, found(), size_);
  void* value = __builtin_alloca(size_);
  copy_value(value, previous, size_);
  modify(value, operand, size_);
  // Writing the same value again, as a failed test-and-set does, leaves a loop a spin.
  if (!is_same_value(previous, value, size_)) self().watched = 0;
  execution_.touch(object_.address, Access::write);
  show(Op::update, value, order);
  read(order, true);
  write(value, order, true);
  model_.commit();
}

bool Atomic::compare_exchange(void* expected, const void* desired, bool weak, Order success, Order failure) {
  execution_.catch_up_early();
  stepped_ = reach_attempt(Op::compare_exchange, memory_, size_);
  locate({Operation::Kind::compare_exchange, success, failure, expected});
  const bool equal = is_same_value(expected, found(), size_);
  const bool succeeds = equal && (!weak || is_stale_ || !execution_.decide_spurious());
  if (succeeds) {
    attempt_succeeded();
    show(Op::update, desired, success);
    read(success, true);
    write(desired, success, true);
  } else {
    if (equal) self().watched = 0;
    copy_value(expected, found(), size_);
    if (Event* event = show(Op::compare_exchange, expected, failure)) event->unlucky = equal;
    read(failure, false);
    finish(0);
  }
  model_.commit();
  return succeeds;
}

void Atomic::fence(Execution& execution, Order order) {
  WeakMemory::of(execution).fence(order);
  // In a spin, its rounds would flood the trace.
  const Thread& self = execution.self();
  if (self.watched != 0 && self.watch->free_rounds != 0) return;
  if (Event* event = execution.record(Op::fence)) event->text = kOrderNames[static_cast<int>(order)];
}

}  // namespace plait
