// Calls that would take an execution out of Plait's control. Each ends the search with an error.
#include <fmt/core.h>

#include "shims/shim.hpp"

namespace plait {
namespace {

[[noreturn, gnu::used]] void refuse(const char* name) {
  std::exchange(running, nullptr)
      ->execution.refuse(fmt::format("Plait does not support {} inside an execution.", name));
}

}  // namespace

// Every one of them takes at most six arguments, all in general registers.
#define PLAIT_UNSUPPORTED(name)                                            \
  PLAIT_SHIM(long, name, long a, long b, long c, long d, long e, long f) { \
    if (running != nullptr) refuse(#name);                                 \
    return PLAIT_REAL(name)(a, b, c, d, e, f);                             \
  }

PLAIT_UNSUPPORTED(fork)
PLAIT_UNSUPPORTED(_Fork)
PLAIT_UNSUPPORTED(daemon)
PLAIT_UNSUPPORTED(forkpty)
PLAIT_UNSUPPORTED(system)
PLAIT_UNSUPPORTED(popen)
PLAIT_UNSUPPORTED(posix_spawn)
PLAIT_UNSUPPORTED(posix_spawnp)
PLAIT_UNSUPPORTED(execv)
PLAIT_UNSUPPORTED(execve)
PLAIT_UNSUPPORTED(execvp)
PLAIT_UNSUPPORTED(execvpe)
PLAIT_UNSUPPORTED(pthread_cancel)
PLAIT_UNSUPPORTED(pthread_sigqueue)
PLAIT_UNSUPPORTED(pause)
PLAIT_UNSUPPORTED(sigsuspend)
PLAIT_UNSUPPORTED(signalfd)
PLAIT_UNSUPPORTED(alarm)
PLAIT_UNSUPPORTED(ualarm)
PLAIT_UNSUPPORTED(setitimer)
PLAIT_UNSUPPORTED(timer_create)
PLAIT_UNSUPPORTED(sem_open)
PLAIT_UNSUPPORTED(mq_notify)
PLAIT_UNSUPPORTED(aio_read)
PLAIT_UNSUPPORTED(aio_read64)
PLAIT_UNSUPPORTED(aio_write)
PLAIT_UNSUPPORTED(aio_write64)
PLAIT_UNSUPPORTED(lio_listio)
PLAIT_UNSUPPORTED(getaddrinfo_a)

// A real vfork cannot return through a wrapper, and fork does all that a valid caller may ask of it.
PLAIT_SHIM(long, vfork) {
  if (running != nullptr) refuse("vfork");
  return plait_shim_fork(0, 0, 0, 0, 0, 0);
}

}  // namespace plait
