// Signal masks and actions. A thread may raise a signal on itself, but none is ever sent to it.
#include <pthread.h>
#include <signal.h>

#include <cstring>

#include "detectors/signals.hpp"
#include "model/threads.hpp"
#include "shims/shim.hpp"

namespace plait {

using Handler = void (*)(int);

// The mask is only remembered: the real one is shared by all fibers, and must let crashes through.
PLAIT_SHIM(int, pthread_sigmask, int how, const sigset_t* change, sigset_t* previous) {
  PLAIT_ENTER_OR_FORWARD(pthread_sigmask, how, change, previous);
  std::uint64_t& blocked = execution.self().blocked_signals;
  const std::uint64_t before = blocked;
  if (change != nullptr) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, change, sizeof bits);
    switch (how) {
      case SIG_BLOCK: blocked |= bits; break;
      case SIG_UNBLOCK: blocked &= ~bits; break;
      case SIG_SETMASK: blocked = bits; break;
      default: return EINVAL;
    }
  }
  if (previous != nullptr) std::memcpy(previous, &before, sizeof before);
  return 0;
}

PLAIT_SHIM(int, sigprocmask, int how, const sigset_t* change, sigset_t* previous) {
  return fail_with(plait_shim_pthread_sigmask(how, change, previous));
}

PLAIT_SHIM(int, sigaction, int signal, const struct sigaction* action, struct sigaction* previous) {
  PLAIT_ENTER_OR_FORWARD(sigaction, signal, action, previous);
  if (is_reserved_signal(signal)) {
    if (previous != nullptr) *previous = {};
    return 0;
  }
  if (action != nullptr) execution.stage().kernel.remember_action(signal);
  return PLAIT_REAL(sigaction)(signal, action, previous);
}

PLAIT_SHIM(Handler, signal, int number, Handler handler) {
  PLAIT_ENTER_OR_FORWARD(signal, number, handler);
  if (is_reserved_signal(number)) return SIG_DFL;
  execution.stage().kernel.remember_action(number);
  return PLAIT_REAL(signal)(number, handler);
}

PLAIT_SHIM(int, sigaltstack, const stack_t* stack, stack_t* previous) {
  PLAIT_ENTER_OR_FORWARD(sigaltstack, stack, previous);
  if (previous != nullptr) *previous = {nullptr, SS_DISABLE, 0};
  return 0;
}

PLAIT_SHIM(int, pthread_kill, pthread_t handle, int signal) {
  if (running == nullptr || pthread_equal(handle, pthread_self()) != 0)
    return PLAIT_REAL(pthread_kill)(handle, signal);
  PLAIT_ENTER();
  if (signal != 0) execution.refuse("Plait does not support pthread_kill on another thread.");
  (void)Threads(execution).find(handle);
  return 0;
}

}  // namespace plait
