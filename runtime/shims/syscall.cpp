// syscall(), through which futexes arrive, and other calls that have shims of their own.
#include <fmt/core.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>

#include "model/clock.hpp"
#include "model/futex.hpp"
#include "model/process_barrier.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

long futex(Execution& execution, std::uint32_t* word, int operation, std::uint32_t value,
           std::uintptr_t fourth, std::uint32_t* target, std::uint32_t last) {
  if (address_of(word) % sizeof *word != 0) return -EINVAL;
  Futex futex(execution, word);
  const auto* timeout = pointer_to<const timespec>(fourth);
  const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const auto wait = [&](std::optional<Time> deadline, std::uint32_t mask) {
    return deadline && mask != 0 ? futex.wait(value, mask, *deadline) : -EINVAL;
  };
  const auto moved = static_cast<std::uint32_t>(fourth);
  switch (operation & FUTEX_CMD_MASK) {
    case FUTEX_WAIT: return wait(timeout != nullptr ? Clock(execution).after(*timeout) : kNever, ~0U);
    case FUTEX_WAIT_BITSET: return wait(timeout != nullptr ? Clock::at(clock, *timeout) : kNever, last);
    case FUTEX_WAKE: return futex.wake(std::max(value, 1U), ~0U);
    case FUTEX_WAKE_BITSET: return last != 0 ? futex.wake(std::max(value, 1U), last) : -EINVAL;
    case FUTEX_REQUEUE: return futex.requeue(value, moved, target, nullptr);
    case FUTEX_CMP_REQUEUE: return futex.requeue(value, moved, target, &last);
    default:
      execution.refuse(fmt::format("Plait does not support futex operation {}.", operation & FUTEX_CMD_MASK));
  }
}

// A library may have asked the real kernel what it supports before the execution began.
long membarrier(Execution& execution, int command) {
  constexpr int kBarriers =
      MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED | MEMBARRIER_CMD_PRIVATE_EXPEDITED;
  constexpr int kCommands =
      kBarriers | MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED | MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED;
  if (command == MEMBARRIER_CMD_QUERY) return kCommands;
  if ((command & kBarriers) != 0) fence_all_threads(execution);
  return fail_with((command & kCommands) != 0 ? 0 : EINVAL);
}

const char* unsupported(long number) {
  switch (number) {
    case SYS_clone:
    case SYS_clone3: return "clone";
#ifdef SYS_fork
    case SYS_fork:
    case SYS_vfork: return "fork";
#endif
    case SYS_execve: return "execve";
    case SYS_exit: return "exit";
    case SYS_tgkill: return "tgkill";
    case SYS_futex_waitv: return "futex_waitv";
    default: return nullptr;
  }
}

}  // namespace

PLAIT_SHIM(long, syscall, long number, std::uintptr_t a, std::uintptr_t b, std::uintptr_t c, std::uintptr_t d,
           std::uintptr_t e, std::uintptr_t f) {
  if (running == nullptr) return PLAIT_REAL(syscall)(number, a, b, c, d, e, f);
  const auto narrow = [](std::uintptr_t value) { return static_cast<int>(value); };
  switch (number) {
    case SYS_gettid: return gettid();
    case SYS_getcpu: return getcpu(pointer_to<unsigned>(a), pointer_to<unsigned>(b));
    case SYS_getrandom: return getrandom(pointer_to(a), b, narrow(c));
    case SYS_sched_yield: return sched_yield();
    case SYS_nanosleep: return nanosleep(pointer_to<timespec>(a), pointer_to<timespec>(b));
    case SYS_clock_nanosleep:
      return fail_with(
          clock_nanosleep(narrow(a), narrow(b), pointer_to<timespec>(c), pointer_to<timespec>(d)));
    case SYS_gettimeofday: return gettimeofday(pointer_to<timeval>(a), pointer_to(b));
    case SYS_clock_gettime: return clock_gettime(narrow(a), pointer_to<timespec>(b));
    case SYS_mmap:
      return static_cast<long>(
          address_of(mmap(pointer_to(a), b, narrow(c), narrow(d), narrow(e), static_cast<off_t>(f))));
    case SYS_munmap: return munmap(pointer_to(a), b);
    case SYS_read: return read(narrow(a), pointer_to(b), c);
    case SYS_write: return write(narrow(a), pointer_to(b), c);
    case SYS_close: return close(narrow(a));
    case SYS_dup3: return dup3(narrow(a), narrow(b), narrow(c));
    case SYS_pipe2: return pipe2(pointer_to<int>(a), narrow(b));
    case SYS_eventfd2: return eventfd(narrow(a), narrow(b));
    case SYS_socket: return socket(narrow(a), narrow(b), narrow(c));
    case SYS_connect: return connect(narrow(a), pointer_to<sockaddr>(b), c);
    case SYS_accept4: return accept4(narrow(a), pointer_to<sockaddr>(b), pointer_to<socklen_t>(c), narrow(d));
    case SYS_sendmmsg: return sendmmsg(narrow(a), pointer_to<mmsghdr>(b), narrow(c), narrow(d));
    case SYS_recvmmsg:
      return recvmmsg(narrow(a), pointer_to<mmsghdr>(b), narrow(c), narrow(d), pointer_to<timespec>(e));
    case SYS_ppoll: return ppoll(pointer_to<pollfd>(a), b, pointer_to<timespec>(c), nullptr);
    case SYS_epoll_create1: return epoll_create1(narrow(a));
    case SYS_epoll_ctl: return epoll_ctl(narrow(a), narrow(b), narrow(c), pointer_to<epoll_event>(d));
#ifdef SYS_poll  // Newer processors have only the forms with a signal mask.
    case SYS_poll: return poll(pointer_to<pollfd>(a), b, narrow(c));
    case SYS_epoll_wait:
#endif
    case SYS_epoll_pwait: return epoll_wait(narrow(a), pointer_to<epoll_event>(b), narrow(c), narrow(d));
    case SYS_exit_group: _exit(narrow(a));
    // LLVM's OpenMP would check the answer against the real machine. This way it asks sysconf.
    case SYS_sched_getaffinity:
    // Callers fall back on epoll_wait, which Plait can see.
    case SYS_epoll_pwait2:
    case SYS_io_uring_setup: return fail_with(ENOSYS);
    default: break;
  }
  PLAIT_ENTER(number, a, b, c);
  if (number != SYS_futex) execution.unseen_calls().add();
  if (const char* name = unsupported(number)) {
    execution.refuse(fmt::format("Plait does not support the system call {} inside an execution.", name));
  }
  if (number == SYS_membarrier) return membarrier(execution, narrow(a));
  if (number != SYS_futex) return PLAIT_REAL(syscall)(number, a, b, c, d, e, f);
  const long result = futex(execution, pointer_to<std::uint32_t>(a), narrow(b), narrow(c), d,
                            pointer_to<std::uint32_t>(e), narrow(f));
  return result < 0 ? fail_with(static_cast<int>(-result)) : result;
}

}  // namespace plait
