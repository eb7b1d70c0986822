// Preloaded under qemu-user, it stands in for two calls that QEMU refuses and the fast reset needs. Without
// it each execution is a fork of the emulator, and the fast reset goes untried.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

typedef long Call(long, long, long, long, long, long, long);

long emulated_syscall(long number, long a, long b, long c, long d, long e, long f) __asm__("syscall");
long emulated_syscall(long number, long a, long b, long c, long d, long e, long f) {
  // QEMU forks only with the usual signal for the parent.
  if (number == SYS_clone && a == 0) a = SIGCHLD;
  static Call* real;
  if (!real) real = (Call*)dlsym(RTLD_NEXT, "syscall");
  return real(number, a, b, c, d, e, f);
}

int emulated_prctl(int option, long a, long b, long c, long d) __asm__("prctl");
int emulated_prctl(int option, long a, long b, long c, long d) {
  return option == PR_SET_THP_DISABLE ? 0 : (int)emulated_syscall(SYS_prctl, option, a, b, c, d, 0);
}
