// What Plait cannot schedule ends the search with an error that names the call.
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <csignal>
#include <cstdio>
#include <thread>

#include "ends.hpp"

using namespace conformance;

namespace {

const Ends older_pipe = make_pipe();
const int older_counter = eventfd(0, 0);

}  // namespace

REFUSED(forking, "fork") {
  if (fork() == 0) _exit(0);
}

REFUSED(running_another_program, "execl") { execl("/bin/true", "true", nullptr); }

REFUSED(cloning, "clone") {
  alignas(16) static char stack[1 << 16];
  clone([](void*) { return 0; }, std::end(stack), SIGCHLD, nullptr);
}

REFUSED(cancelling_a_thread, "pthread_cancel") {
  std::jthread sleeper([] { sleep(1); });
  pthread_cancel(sleeper.native_handle());
}

REFUSED(signalling_another_thread, "pthread_kill") {
  std::jthread sleeper([] { sleep(1); });
  pthread_kill(sleeper.native_handle(), SIGUSR1);
}

REFUSED(waiting_for_a_signal, "sigwait") {
  sigset_t set{};
  sigaddset(&set, SIGTERM);
  int signal = 0;
  sigwait(&set, &signal);
}

REFUSED(a_system_call_made_inline, "futex") {
  int word = 0;
#ifdef __aarch64__
  asm volatile("mov x0, %0; mov x1, %1; mov x2, 0; mov x3, 0; mov x8, %2; svc 0"
               :
               : "r"(&word), "i"(FUTEX_WAIT_PRIVATE), "i"(SYS_futex)
               : "x0", "x1", "x2", "x3", "x8", "memory");
#else
  long result = SYS_futex;
  asm volatile("xor %%r10d, %%r10d; syscall"
               : "+a"(result)
               : "D"(&word), "S"(FUTEX_WAIT_PRIVATE), "d"(0)
               : "rcx", "r10", "r11", "memory");
#endif
}

REFUSED(blocking_inside_stdio, "getc") { std::fgetc(fdopen(make_socket_pair().reader, "r+")); }

REFUSED(reading_a_pipe_from_before_the_execution, "call of read") { get(older_pipe.reader); }

REFUSED(adding_to_a_counter_from_before_the_execution, "eventfd_write") { eventfd_write(older_counter, 1); }

REFUSED(waiting_for_the_outside_is_no_deadlock, "waits in poll") {
  pollfd set{older_pipe.reader, POLLIN, 0};
  poll(&set, 1, -1);
}

PASSES(watching_the_outside_as_well_is_harmless) {
  const Ends ends = make_pipe();
  const std::jthread writer([&] { put(ends.writer); });
  pollfd set[] = {{older_pipe.reader, POLLIN, 0}, {ends.reader, POLLIN, 0}};
  CHECK(poll(set, 2, -1) == 1 && set[1].revents == POLLIN);
}
