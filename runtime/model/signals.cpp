#include "model/signals.hpp"

#include <fmt/core.h>
#include <signal.h>
#include <unistd.h>

#include "detectors/signals.hpp"
#include "execution/signal_mask.hpp"
#include "model/process.hpp"
#include "support/real.hpp"

namespace plait {
namespace {

struct sigaction action_for(int signal) {
  struct sigaction action{};
  if (!is_reserved_signal(signal)) sigaction(signal, nullptr, &action);
  return action;
}

void rely_on_actions(Execution& execution) {
  const Process* process = execution.attachments.process;
  execution.outcome().used_kernel |= process != nullptr && process->has_set_action;
}

// The kernel runs the handler on this fiber, and meanwhile blocks signals for all of them.
template <class Send>
int deliver(Thread& self, Send send) {
  const sigset_t none{};
  if (self.handlers++ == 0)
    PLAIT_REAL_AS(int(int, const sigset_t*, sigset_t*), pthread_sigmask)(SIG_SETMASK, &none, nullptr);
  const int result = send();
  --self.handlers;
  return result;
}

void take_from_process(Thread& self, int signal) {
  self.call_program(
      [&] { deliver(self, [=] { return PLAIT_REAL_AS(int(pid_t, int), kill)(getpid(), signal); }); });
}

}  // namespace

void note_signal_action(Execution& execution, int signal) {
  execution.stage().kernel.remember_action(signal);
  Process::of(execution).has_set_action = true;
}

int signal_thread(Thread& self, int signal) {
  if (SignalMask(self).hold_back(signal)) return 0;
  if (!is_reserved_signal(signal)) rely_on_actions(self.execution);
  return deliver(self, [=] { return PLAIT_REAL_AS(int(int), raise)(signal); });
}

void signal_process(Execution& execution, int signal) {
  rely_on_actions(execution);
  Thread& self = execution.self();
  Thread& first = execution.thread(ThreadId::first);
  const auto has_handler = [&] {
    const auto handler = action_for(signal).sa_handler;
    return handler != SIG_DFL && handler != SIG_IGN;
  };
  if (&self != &first && has_handler()) {
    execution.reach(Op::io);
    execution.touch(0, Access::everything);
    if (Event* event = execution.record(Op::io)) event->text = "kill";
  }
  const bool is_for_first = &self != &first && first.state != ThreadState::finished && has_handler() &&
                            !SignalMask(first).blocks(signal);
  if (is_for_first && first.state == ThreadState::blocked &&
      (first.waits_in == Op::sleep || first.waits_in == Op::io)) {
    first.interrupted_by = signal;
    execution.release(first.clock);
    execution.wake(first);
    return;
  }
  if (SignalMask(self).blocks(signal))
    execution.refuse("Plait does not support kill with a signal that the calling thread blocks.");
  execution.outcome().took_signal |= is_for_first;
  // On the first thread, the handler would not race with that one.
  execution.ignore_accesses(is_for_first ? 1 : 0);
  take_from_process(self, signal);
  execution.ignore_accesses(is_for_first ? -1 : 0);
}

bool run_signal_handler(Execution& execution) {
  const int signal = std::exchange(execution.self().interrupted_by, 0);
  const bool restarts = (action_for(signal).sa_flags & SA_RESTART) != 0;
  if (Event* event = execution.record(Op::io)) event->text = fmt::format("its handler for signal {}", signal);
  take_from_process(execution.self(), signal);
  return restarts;
}

}  // namespace plait
