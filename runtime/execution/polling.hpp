// Spinners::poll without a call, for atomics. After a switch the processor guesses each return wrong.
#pragma once

#include <span>

#include "execution/execution.hpp"

namespace plait {

[[gnu::always_inline]] inline bool poll_inline(Execution& execution, Op op, const volatile void* pointer,
                                               std::uint32_t size) {
  Thread& thread = execution.self();
  if (thread.watch == nullptr) {
    thread.watch = static_cast<SpinWatch*>(scratch::allocate(sizeof(SpinWatch)));
    thread.watch->anchor = nullptr;
  }
  SpinWatch& watch = *thread.watch;
  const std::uintptr_t address = address_of(pointer);
  // At -O0 every load of one type has the same site, and only the depth of the stack tells them apart.
  const std::uintptr_t site = thread.site ^ (thread.frame << 40);
  for (SpinWatch::Read& read : std::span(watch.reads, thread.watched)) {
    if (read.site != site || read.address != address) continue;
    if (SpinWatch::value_at(address, read.size) == read.value)
      return execution.spinners().repeat(thread, read);
    thread.watched = 0;
    break;
  }
  // It has left a loop, whose hurry must not carry over to what comes next.
  if (watch.anchor != nullptr && watch.rounds >= Spinners::kSteppedRounds) execution.timers().calm();
  execution.point(op, address);
  if (thread.watched == 0 || thread.watched == SpinWatch::kCapacity) {
    thread.watched = 0;
    watch.anchor = nullptr;
  }
  // A loop that was to run out of rounds still does if its later rounds do more, such as yield.
  if (watch.anchor == nullptr || watch.free_rounds == 0 || watch.leave != SpinWatch::Leave::chosen ||
      !execution.rules().is_revised)
    watch.free_rounds = 0;
  watch.reads[thread.watched++] = {site, address, SpinWatch::value_at(address, size), size, op};
  return true;
}

}  // namespace plait
