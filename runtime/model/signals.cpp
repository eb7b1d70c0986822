#include "model/signals.hpp"

#include <fmt/core.h>
#include <signal.h>

#include "detectors/signals.hpp"
#include "execution/signal_mask.hpp"

namespace plait {
namespace {

struct sigaction action_for(int signal) {
  struct sigaction action{};
  if (!is_reserved_signal(signal)) sigaction(signal, nullptr, &action);
  return action;
}

void raise_on(Thread& self, int signal) {
  self.call_program([signal] { raise(signal); });
}

}  // namespace

void signal_process(Execution& execution, int signal) {
  Thread& self = execution.self();
  Thread& first = execution.thread(ThreadId::first);
  const auto handler = action_for(signal).sa_handler;
  const bool is_for_first = &self != &first && first.state != ThreadState::finished && handler != SIG_DFL &&
                            handler != SIG_IGN && !SignalMask(first).blocks(signal);
  if (is_for_first) {
    execution.reach(Op::io);
    execution.touch(0, Access::everything);
    if (Event* event = execution.record(Op::io)) event->text = "kill";
    if (first.state == ThreadState::blocked && (first.waits_in == Op::sleep || first.waits_in == Op::io)) {
      first.interrupted_by = signal;
      execution.release(first.clock);
      execution.wake(first);
      return;
    }
  }
  if (SignalMask(self).blocks(signal))
    execution.refuse("Plait does not support kill with a signal that only another thread could receive.");
  execution.outcome().took_signal |= is_for_first;
  // On the first thread, the handler would not race with that one.
  execution.ignore_accesses(is_for_first ? 1 : 0);
  raise_on(self, signal);
  execution.ignore_accesses(is_for_first ? -1 : 0);
}

bool run_signal_handler(Execution& execution) {
  const int signal = std::exchange(execution.self().interrupted_by, 0);
  const bool restarts = (action_for(signal).sa_flags & SA_RESTART) != 0;
  if (Event* event = execution.record(Op::io)) event->text = fmt::format("its handler for signal {}", signal);
  raise_on(execution.self(), signal);
  return restarts;
}

}  // namespace plait
