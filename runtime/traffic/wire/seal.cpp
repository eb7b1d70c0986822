#include "traffic/wire/seal.hpp"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <iterator>

#include "support/error.hpp"
#include "support/real.hpp"

namespace plait::wire::seal {
namespace {

// In the sixth argument, which neither call has.
constexpr std::uint32_t kPass = 0x706c6169;
constexpr std::uint32_t kTypeBits = 0xf;
// x86-64 has a second table of calls, whose numbers have this bit.
constexpr std::uint32_t kOtherTable = 0x40000000;
#ifdef __x86_64__
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#endif

int call_with_pass(long number, long first, long second, long third) {
  auto* const call = PLAIT_REAL_AS(long(long, ...), syscall);
  const long result = call(number, first, second, third, 0L, 0L, long{kPass});
  // The pass must not stay in its register, where a later call of the C library would show it too.
  call(SYS_getpid, 0L, 0L, 0L, 0L, 0L, 0L);
  return static_cast<int>(result);
}

constexpr sock_filter load(std::size_t offset) {
  return {BPF_LD | BPF_W | BPF_ABS, 0, 0, static_cast<std::uint32_t>(offset)};
}
constexpr sock_filter load_argument(std::size_t number) {
  return load(offsetof(seccomp_data, args) + (number * sizeof(std::uint64_t)));
}
// Skips `yes` or `no` instructions.
constexpr sock_filter if_equal(std::uint32_t value, std::uint8_t yes, std::uint8_t no) {
  return {BPF_JMP | BPF_JEQ | BPF_K, yes, no, value};
}
constexpr sock_filter if_any(std::uint32_t bits, std::uint8_t yes, std::uint8_t no) {
  return {BPF_JMP | BPF_JSET | BPF_K, yes, no, bits};
}
constexpr sock_filter keep_bits(std::uint32_t bits) { return {BPF_ALU | BPF_AND | BPF_K, 0, 0, bits}; }
constexpr sock_filter kAllow{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
constexpr sock_filter kRefuse{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENETUNREACH};
constexpr sock_filter kLack{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | ENOSYS};

// clang-format off
constexpr sock_filter kFilter[] = {
    load(offsetof(seccomp_data, arch)), if_equal(kArchitecture, 1, 0), kLack,
    load(offsetof(seccomp_data, nr)),
    if_any(kOtherTable, 1, 0), if_equal(SYS_io_uring_setup, 0, 1), kLack,
    if_equal(SYS_connect, 0, 4), load_argument(5), if_equal(kPass, 1, 0), kRefuse, kAllow,
    // A stream has to connect, unless it does so by sending.
    if_equal(SYS_sendto, 1, 0), if_equal(SYS_sendmmsg, 0, 4), load_argument(3), if_any(MSG_FASTOPEN, 0, 1), kRefuse, kAllow,
    if_equal(SYS_sendmsg, 0, 4), load_argument(2), if_any(MSG_FASTOPEN, 0, 1), kRefuse, kAllow,
    // Any other socket can send as it is, so it must come from a shim, which will see those sends too.
    if_equal(SYS_socket, 1, 0), kAllow,
    load_argument(5), if_equal(kPass, 0, 1), kAllow,
    load_argument(0), if_equal(AF_NETLINK, 0, 1), kAllow,
    load_argument(1), keep_bits(kTypeBits), if_equal(SOCK_STREAM, 1, 0), kRefuse, kAllow,
};
// clang-format on

}  // namespace

void close_off() {
  const sock_fprog program{std::size(kFilter), const_cast<sock_filter*>(kFilter)};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      call_with_pass(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                     reinterpret_cast<long>(&program)) != 0) {
    throw_system_error("Cannot shut the program off from the outside, as seccomp is refused");
  }
}

int connect(int socket, const sockaddr* address, socklen_t size) {
  return call_with_pass(SYS_connect, socket, reinterpret_cast<long>(address), size);
}

int socket(int family, int type, int protocol) {
  const bool is_understood = family == AF_UNIX || family == AF_INET || family == AF_INET6;
  if (is_understood) return call_with_pass(SYS_socket, family, type, protocol);
  return static_cast<int>(syscall(SYS_socket, family, type, protocol, 0, 0, 0));
}

}  // namespace plait::wire::seal
