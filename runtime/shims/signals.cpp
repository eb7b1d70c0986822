// Signal masks and actions. A thread may signal itself or the process, but not another thread.
#include <fmt/core.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "detectors/signals.hpp"
#include "execution/signal_mask.hpp"
#include "model/signals.hpp"
#include "model/threads.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

using Handler = void (*)(int);

// Only a signal that is pending already can be waited for. Without one, a call that would not block gives -1.
int accept_signal(Execution& execution, const char* call, const sigset_t& set, siginfo_t* info, bool blocks) {
  const int signal = SignalMask(execution.self()).take(SignalMask::bits_of(set));
  if (signal == 0 && blocks) {
    execution.refuse(fmt::format("Plait does not support waiting for a signal, as {} does here.", call));
  }
  if (signal == 0) return fail_with(EAGAIN);
  if (info != nullptr) *info = {.si_signo = signal};
  return signal;
}

}  // namespace

PLAIT_SHIM(int, pthread_sigmask, int how, const sigset_t* change, sigset_t* previous) {
  if (running == nullptr) return PLAIT_REAL(pthread_sigmask)(how, change, previous);
  const std::uint64_t before = running->blocked_signals;
  SignalMask mask(*running);
  if (change != nullptr && !mask.change(how, SignalMask::bits_of(*change))) return EINVAL;
  if (previous != nullptr) SignalMask::store(before, *previous);
  while (const int signal = mask.take_unblocked()) raise(signal);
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
  if (action != nullptr) note_signal_action(execution, signal);
  return PLAIT_REAL(sigaction)(signal, action, previous);
}

#define PLAIT_SETS_HANDLER(name)                           \
  PLAIT_SHIM(Handler, name, int number, Handler handler) { \
    PLAIT_ENTER_OR_FORWARD(name, number, handler);         \
    if (is_reserved_signal(number)) return SIG_DFL;        \
    note_signal_action(execution, number);                 \
    return PLAIT_REAL(name)(number, handler);              \
  }

PLAIT_SETS_HANDLER(signal)
// In strict ISO C, this is what signal() calls.
PLAIT_SETS_HANDLER(__sysv_signal)
PLAIT_SETS_HANDLER(sysv_signal)
PLAIT_SETS_HANDLER(bsd_signal)
PLAIT_SETS_HANDLER(ssignal)

PLAIT_SHIM(int, sigaltstack, const stack_t* stack, stack_t* previous) {
  PLAIT_ENTER_OR_FORWARD(sigaltstack, stack, previous);
  if (previous != nullptr) *previous = {nullptr, SS_DISABLE, 0};
  return 0;
}

PLAIT_SHIM(int, raise, int signal) {
  return running == nullptr ? PLAIT_REAL(raise)(signal) : signal_thread(*running, signal);
}

PLAIT_SHIM(int, kill, pid_t process, int signal) {
  if (running == nullptr || process != getpid() || signal <= 0 || signal >= NSIG)
    return PLAIT_REAL(kill)(process, signal);
  PLAIT_ENTER(signal);
  signal_process(execution, signal);
  return 0;
}

PLAIT_SHIM(int, sigpending, sigset_t* set) {
  PLAIT_ENTER_OR_FORWARD(sigpending, set);
  SignalMask::store(execution.self().pending_signals, *set);
  return 0;
}

PLAIT_SHIM(int, sigwait, const sigset_t* set, int* signal) {
  PLAIT_ENTER_OR_FORWARD(sigwait, set, signal);
  *signal = accept_signal(execution, "sigwait", *set, nullptr, true);
  return 0;
}

PLAIT_SHIM(int, sigwaitinfo, const sigset_t* set, siginfo_t* info) {
  PLAIT_ENTER_OR_FORWARD(sigwaitinfo, set, info);
  return accept_signal(execution, "sigwaitinfo", *set, info, true);
}

PLAIT_SHIM(int, sigtimedwait, const sigset_t* set, siginfo_t* info, const timespec* timeout) {
  PLAIT_ENTER_OR_FORWARD(sigtimedwait, set, info, timeout);
  const bool blocks = timeout == nullptr || timeout->tv_sec != 0 || timeout->tv_nsec != 0;
  return accept_signal(execution, "sigtimedwait", *set, info, blocks);
}

PLAIT_SHIM(int, pthread_kill, pthread_t handle, int signal) {
  if (running == nullptr) return PLAIT_REAL(pthread_kill)(handle, signal);
  if (pthread_equal(handle, pthread_self()) != 0) return plait_shim_raise(signal) == 0 ? 0 : errno;
  PLAIT_ENTER();
  if (signal != 0) execution.refuse("Plait does not support pthread_kill on another thread.");
  (void)Threads(execution).find(handle);
  return 0;
}

}  // namespace plait
