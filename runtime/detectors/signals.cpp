#include "detectors/signals.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "execution/execution.hpp"
#include "execution/library_traps.hpp"
#include "execution/signal_mask.hpp"
#include "memory/sanitizer.hpp"
#include "support/processor.hpp"

namespace plait {
namespace {

constexpr int kCrashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

std::string describe(int signal, const siginfo_t& info, const Thread& thread) {
  const std::uintptr_t address = address_of(info.si_addr);
  if (signal == SIGABRT) return "The program aborts.";
  if ((signal != SIGSEGV && signal != SIGBUS) || info.si_code <= 0) {
    return fmt::format("The program gets SIG{} ({}).", sigabbrev_np(signal), sigdescr_np(signal));
  }
  if (Slots::index_of_stack(address) == index(thread.id) && address < thread.stack.begin) {
    return fmt::format("Stack overflow: the thread has used all of its {} MB.", thread.stack.size() >> 20);
  }
  if (info.si_code == SI_KERNEL)
    return "Segmentation fault through an invalid pointer, perhaps one read from freed memory.";
  if (address < kPageSize)
    return fmt::format("Segmentation fault at {:#x}, through a null pointer.", address);
  return fmt::format("{} at {:#x}.", sigdescr_np(signal), address);
}

// Three cycles to the nanosecond, and a few more for each reading.
std::uint64_t cycles_now(Execution* execution) {
  if (execution == nullptr) return 0;
  return (std::uint64_t{1} << 50) + (3 * execution->timers().now()) + (execution->self().cycles += 1000);
}

void on_crash(int signal, siginfo_t* info, void* context) {
  processor::Interrupted interrupted(context);
  Execution* execution = Execution::under_way();
  if (signal == SIGSEGV && info->si_code == SI_KERNEL && interrupted.cycle_counter_read() != 0) {
    interrupted.answer_cycle_counter_read(cycles_now(execution));
    if (execution != nullptr) execution->charge(100);
    return;
  }
  if (signal == SIGSEGV && info->si_code == SEGV_ACCERR && library_traps::spring(address_of(info->si_addr))) {
    if (running != nullptr) running->execution.enter_library(interrupted.sp());
    return;
  }
  if (signal == SIGPIPE && execution != nullptr && SignalMask(execution->self()).hold_back(signal)) return;
  running = nullptr;
  if (execution == nullptr || execution->has_ended()) {
    std::signal(signal, SIG_DFL);
    raise(signal);
    return;
  }
  execution->fail(signal == SIGABRT ? FailureKind::assertion : FailureKind::crash,
                  describe(signal, *info, execution->self()), interrupted.pc() + 1);
}

}  // namespace

bool is_reserved_signal(int signal) {
  return std::ranges::contains(kCrashes, signal) || signal == SIGSYS || signal == tick_signal() ||
         signal == stall_signal() || (sanitizer::present && signal == report_signal());
}

void handle_signal(int signal, SignalHandler handler, int flags, int blocking) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | flags;
  if (blocking != 0) sigaddset(&action.sa_mask, blocking);
  sigaction(signal, &action, nullptr);
}

void catch_crashes(bool debugged) {
  map_fixed(layout::kSignalStack, Mapping::writable);
  const stack_t stack{pointer_to(layout::kSignalStack.begin), 0, layout::kSignalStack.size()};
  sigaltstack(&stack, nullptr);
  for (const int signal : kCrashes) handle_signal(signal, on_crash);
  if (debugged) std::signal(SIGTRAP, SIG_IGN);
  struct sigaction broken_pipe{};
  sigaction(SIGPIPE, nullptr, &broken_pipe);
  if (broken_pipe.sa_handler == SIG_DFL) handle_signal(SIGPIPE, on_crash);
  unblock_signals();
}

void unblock_signals() {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

void trap_cycle_counter() {
  if (processor::kTrapsCycleCounter) prctl(PR_SET_TSC, PR_TSC_SIGSEGV, 0, 0, 0);
}

void free_cycle_counter() { prctl(PR_SET_TSC, PR_TSC_ENABLE, 0, 0, 0); }

}  // namespace plait
