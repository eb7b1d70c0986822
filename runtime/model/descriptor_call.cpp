#include "model/descriptor_call.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "execution/signal_mask.hpp"
#include "model/clock.hpp"
#include "model/signals.hpp"
#include "traffic/wire/explored/wire_replay.hpp"

namespace plait {
namespace {

using Waiter = Descriptors::Waiter;

// What the system calls behind one call cost, in steps.
constexpr std::uint64_t kCallWork = 100;

// Counts changes to descriptors, for a spinning thread to watch. Its address stands for all of them, and so
// has to be the same in every execution.
std::uint64_t changes = 0;

// Closing a descriptor does not wake those who poll it.
bool is_ready(const Waiter& waiter) {
  return poll(waiter.set.data(), waiter.set.size(), 0) > 0 &&
         std::ranges::any_of(waiter.set, [](const pollfd& one) { return (one.revents & ~POLLNVAL) != 0; });
}

template <class Predicate>
void wake_if(Execution& execution, Predicate predicate) {
  for (const Waiter& waiter : Descriptors::of(execution).waiters) {
    if (waiter.thread->state == ThreadState::blocked && predicate(waiter)) execution.wake(*waiter.thread);
  }
}

// Lets the recorded outside, if there is one, hear and answer.
void pump_outside(Execution& execution) {
  WireReplay* outside = execution.attachments.wire;
  if (outside == nullptr || !outside->pump()) return;
  ++changes;
  // A reply may now be due at a time that a waiter does not know of.
  wake_if(execution, [&](const Waiter& waiter) {
    return is_ready(waiter) ||
           Descriptors::of(execution).outlook(waiter.set).expiry < waiter.thread->deadline;
  });
}

void check_waiters(Execution& execution, bool stuck) {
  Descriptors& table = Descriptors::of(execution);
  if (stuck && execution.attachments.wire != nullptr && execution.spinners().any_parked())
    execution.attachments.wire->leave_if_restless();
  wake_if(execution, [&](const Waiter& waiter) {
    if (stuck) {
      // The waiter itself refuses, so that the error shows its line.
      if (table.awaited_outside >= 0) return false;
      table.awaited_outside = table.outlook(waiter.set).foreign;
      return table.awaited_outside >= 0;
    }
    const bool ready = is_ready(waiter);
    table.bypassed |= ready;
    return ready;
  });
}

}  // namespace

int DescriptorCall::close(int number) {
  if (!is_own(number)) return finish(::close(number));
  return change([&] {
    table_.forget(number);
    return ::close(number);
  });
}

int DescriptorCall::count_unread(int number, int* count) {
  if (is_own(number)) reach_attempt();
  return finish(ioctl(number, FIONREAD, count));
}

void DescriptorCall::reach() {
  execution_.reach(Op::io, address_of(&changes));
  record();
  resume();
}

void DescriptorCall::reach_attempt() {
  // What the loop waits for may come with time, or unseen, and then the count of changes does not show it.
  const WireReplay* outside = execution_.attachments.wire;
  const bool timed = table_.has_armed_timer() || (outside != nullptr && outside->has_timer());
  const bool stepped = execution_.spinners().poll(timed ? Op::read_clock : Op::io, &changes,
                                                  timed || table_.bypassed ? 0 : sizeof changes);
  if (timed) execution_.timers().poll();
  if (stepped) record();
  resume();
}

void DescriptorCall::record() {
  recorded_ = true;
  if (Event* event = execution_.record(Op::io)) event->text = name_;
}

void DescriptorCall::resume() {
  execution_.outcome().used_kernel = true;
  execution_.charge(kCallWork);
  execution_.touch(address_of(&changes), Access::write);
  if (table_.has_armed_timer() && table_.fire_timers(Clock(execution_).now())) {
    ++changes;
    wake_if(execution_, is_ready);
  }
  pump_outside(execution_);
  execution_.acquire(table_.released);
  if (!table_.bypassed) return;
  // Any thread may have written what this one is about to see.
  for (std::uint32_t id = 0; id < execution_.scene().thread_count(); ++id) {
    execution_.acquire(execution_.thread(ThreadId{id}).clock);
  }
}

void DescriptorCall::changed() {
  const int error = errno;
  if (!recorded_) record();
  ++changes;
  execution_.self().watched = 0;
  execution_.release(table_.released);
  execution_.publish();
  pump_outside(execution_);
  wake_if(execution_, [](const Waiter& waiter) { return waiter.set.empty() || is_ready(waiter); });
  errno = error;
}

void DescriptorCall::watch_idleness() { execution_.check_when_idle(check_waiters); }

void DescriptorCall::wake_everyone() {
  wake_if(execution_, [](const Waiter& /*waiter*/) { return true; });
}

bool DescriptorCall::wait(std::span<pollfd> set, Time deadline, bool restarts) {
  if (deadline <= execution_.timers().now()) return false;
  Thread& self = execution_.self();
  // The call's own mask may let a signal through that was held back.
  if (const int signal = SignalMask(self).take_unblocked()) {
    self.interrupted_by = signal;
    run_signal_handler(execution_);
    is_interrupted_ = true;
    return false;
  }
  watch_idleness();
  table_.waiters.push_back({&self, set});
  self.object = address_of(&changes);
  const bool woken = execution_.wait(Op::io, nullptr, std::min(deadline, table_.outlook(set).expiry));
  std::erase_if(table_.waiters, [&](const Waiter& waiter) { return waiter.thread == &self; });
  WireReplay* outside = execution_.attachments.wire;
  if (outside != nullptr && deadline <= execution_.timers().now()) outside->note_timeout();
  if (table_.awaited_outside >= 0) {
    if (const OutsideLink* link = table_.find(table_.awaited_outside).outside;
        link != nullptr && outside != nullptr)
      outside->leave_waiting_for(*link);
    execution_.refuse(fmt::format(
        "No thread can go on, and one waits in {} for descriptor {}, which only something outside "
        "the execution can make ready.",
        name_, table_.awaited_outside));
  }
  if (self.interrupted_by != 0) is_interrupted_ = !run_signal_handler(execution_) || !restarts;
  if (woken) record();
  resume();
  return !is_interrupted_;
}

void DescriptorCall::refuse(std::string_view why) const {
  execution_.refuse(fmt::format("Plait does not support this call of {}: {}.", name_, why));
}

void DescriptorCall::refuse_foreign(int number) const {
  refuse(
      fmt::format("descriptor {} leads outside the execution, or was made before it, so its state cannot be "
                  "put back",
                  number));
}

}  // namespace plait
