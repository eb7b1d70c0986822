#include "model/atomic.hpp"

#include <algorithm>

namespace plait {
namespace {

constexpr const char* kOrderNames[] = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};

}  // namespace

Atomic::Atomic(Execution& execution, const volatile void* address, std::size_t size)
    : Primitive(execution, address, ObjectKind::atomic),
      memory_(const_cast<void*>(address)),
      size_(static_cast<std::uint32_t>(size)) {}

Event* Atomic::show(Op op, const void* value, Order order) const {
  Event* event = record(op);
  if (event == nullptr) return nullptr;
  std::memcpy(&event->value, value, std::min<std::size_t>(size_, sizeof event->value));
  if (size_ == 4) event->value = static_cast<std::int32_t>(event->value);
  event->text = kOrderNames[static_cast<int>(order)];
  return event;
}

void Atomic::load(void* result, Order order) {
  const bool stepped = reach_attempt(Op::load, memory_, size_);
  std::memcpy(result, memory_, size_);
  if (stepped) show(Op::load, result, order);
}

void Atomic::store(const void* value, Order order) {
  reach(Op::store);
  std::memcpy(memory_, value, size_);
  execution_.publish();
  show(Op::store, value, order);
}

void Atomic::update(void* previous, Modify modify, const void* operand, Order order) {
  const bool stepped = reach_attempt(Op::update, memory_, size_);
  std::memcpy(previous, memory_, size_);
  modify(memory_, operand, size_);
  if (std::memcmp(previous, memory_, size_) != 0) attempt_succeeded();
  execution_.publish();
  if (stepped) show(Op::update, memory_, order);
}

bool Atomic::compare_exchange(void* expected, const void* desired, bool weak, Order success, Order failure) {
  const bool stepped = reach_attempt(Op::compare_exchange, memory_, size_);
  const bool equal = std::memcmp(expected, memory_, size_) == 0;
  if (equal && !(weak && execution_.decide_spurious())) {
    attempt_succeeded();
    std::memcpy(memory_, desired, size_);
    execution_.publish();
    show(Op::update, desired, success);
    return true;
  }
  if (equal) self().watched = 0;
  std::memcpy(expected, memory_, size_);
  if (Event* event = stepped ? show(Op::compare_exchange, expected, failure) : nullptr)
    event->unlucky = equal;
  return false;
}

void Atomic::fence(Execution& execution, Order order) {
  if (Event* event = execution.record(Op::fence)) event->text = kOrderNames[static_cast<int>(order)];
}

}  // namespace plait
