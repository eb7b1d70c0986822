// syscall(), for the calls that have shims of their own.
#include <linux/futex.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "support/hash.hpp"
#include "traffic/wire/interpose.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/readings.hpp"

namespace plait::live {

PLAIT_INTERPOSE(long, syscall, long number, std::uintptr_t a, std::uintptr_t b, std::uintptr_t c,
                std::uintptr_t d, std::uintptr_t e, std::uintptr_t f) {
  PLAIT_NEXT_UNLESS_ON(syscall, number, a, b, c, d, e, f);
  const auto narrow = [](std::uintptr_t value) { return static_cast<int>(value); };
  timespec deadline{};
  switch (number) {
    case SYS_getrandom: return getrandom(pointer_to(a), b, narrow(c));
    case SYS_clock_gettime: return clock_gettime(narrow(a), pointer_to<timespec>(b));
    case SYS_gettimeofday: return gettimeofday(pointer_to<timeval>(a), pointer_to(b));
    case SYS_connect: return connect(narrow(a), pointer_to<sockaddr>(b), c);
    case SYS_sendto: return sendto(narrow(a), pointer_to(b), c, narrow(d), pointer_to<sockaddr>(e), f);
    case SYS_sendmsg: return sendmsg(narrow(a), pointer_to<msghdr>(b), narrow(c));
    case SYS_sendmmsg: return sendmmsg(narrow(a), pointer_to<mmsghdr>(b), c, narrow(d));
    // Callers fall back on calls that Plait can see.
    case SYS_io_uring_setup: return fail_with(ENOSYS);
    case SYS_futex:
      if ((narrow(b) & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET || d == 0) break;
      deadline = real_deadline(*pointer_to<timespec>(d));
      d = address_of(&deadline);
      break;
    default: break;
  }
  return PLAIT_NEXT(syscall)(number, a, b, c, d, e, f);
}

}  // namespace plait::live
