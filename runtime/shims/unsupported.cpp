// Calls that would take an execution out of Plait's control. Each ends the search with an error.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdarg>

#include "shims/shim.hpp"

namespace plait {
namespace {

[[noreturn, gnu::used]] void refuse(const char* name) {
  std::exchange(running, nullptr)
      ->execution.refuse(fmt::format("Plait does not support {} inside an execution.", name));
}

// The child of a fork may not allocate.
int exec_list(decltype(execve)* start, bool has_environment, const char* program, char* first, va_list rest) {
  std::size_t count = 1;
  va_list counted;
  va_copy(counted, rest);
  for (const char* word = first; word != nullptr; word = va_arg(counted, char*)) ++count;
  va_end(counted);
  auto** const words = static_cast<char**>(alloca(count * sizeof(char*)));
  for (std::size_t at = 0; at < count; ++at) words[at] = at == 0 ? first : va_arg(rest, char*);
  return start(program, words, has_environment ? va_arg(rest, char**) : environ);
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
PLAIT_UNSUPPORTED(execveat)
PLAIT_UNSUPPORTED(fexecve)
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

// These have any number of arguments, so they are passed on as a list. The environment follows its null.
#define PLAIT_EXEC_LIST(name, with_list, has_environment)                           \
  PLAIT_SHIM(int, name, const char* program, char* first, ...) {                    \
    if (running != nullptr) refuse(#name);                                          \
    va_list rest;                                                                   \
    va_start(rest, first);                                                          \
    const int result = exec_list(with_list, has_environment, program, first, rest); \
    va_end(rest);                                                                   \
    return result;                                                                  \
  }

PLAIT_EXEC_LIST(execl, execve, false)
PLAIT_EXEC_LIST(execle, execve, true)
PLAIT_EXEC_LIST(execlp, execvpe, false)

PLAIT_SHIM(int, clone, int (*routine)(void*), void* stack, int flags, void* argument, pid_t* parent,
           void* storage, pid_t* child) {
  if (running != nullptr) refuse("clone");
  return PLAIT_REAL(clone)(routine, stack, flags, argument, parent, storage, child);
}

// A real vfork cannot return through a wrapper, and fork does all that a valid caller may ask of it.
PLAIT_SHIM(long, vfork) {
  if (running != nullptr) refuse("vfork");
  return plait_shim_fork(0, 0, 0, 0, 0, 0);
}

}  // namespace plait
