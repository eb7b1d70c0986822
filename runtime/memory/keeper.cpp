// A page that either process writes counts as written by the worker. So both make bare system calls: the C
// library's wrappers write the thread's control block, and a shim's first call writes the loader's data.
#include "memory/keeper.hpp"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/hash.hpp"

namespace plait {
namespace {

// It ends when the worker's end of the socket closes.
[[noreturn]] void serve(int socket) {
  Range range;
  while (syscall(SYS_recvfrom, socket, &range, sizeof range, MSG_WAITALL, nullptr, nullptr) == sizeof range) {
    while (range.size() != 0) {
      const long sent = syscall(SYS_write, socket, range.begin, range.size());
      if (sent < 0 && errno != EINTR) _exit(0);
      range.begin += std::max(sent, 0L);
    }
  }
  _exit(0);
}

}  // namespace

Keeper::Keeper() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_system_error("socketpair");
  socket_ = Descriptor(ends[1]).out_of_the_way();
  // This object is in shared memory, where the worker may change it before the keeper has begun.
  const int ours = socket_.number();
  // As each execution begins with it.
  errno = 0;
  // The bare system call runs no fork handlers, and with no exit signal the program's wait() never sees it.
  const auto child = static_cast<pid_t>(syscall(SYS_clone, 0, nullptr, nullptr, nullptr, nullptr));
  if (child == 0) {
    syscall(SYS_close, ours);
    // With a copy of the worker's lifeline, it would make the controller wait for its end as well.
    syscall(SYS_close_range, std::max(kFirstOwnDescriptor, ends[0] + 1), ~0U, 0);
    serve(ends[0]);
  }
  syscall(SYS_close, ends[0]);
  if (child < 0) throw_system_error("cannot fork");
  process_ = child;
}

Keeper::~Keeper() {
  socket_ = Descriptor();
  waitpid(process_, nullptr, __WALL);
}

void Keeper::fetch(Range range, std::byte* destination) const {
  // If the keeper has been killed, a SIGPIPE would look like the program's own crash.
  if (TEMP_FAILURE_RETRY(
          syscall(SYS_sendto, socket_.number(), &range, sizeof range, MSG_NOSIGNAL, nullptr, 0)) < 0) {
    if (errno == EPIPE || errno == ECONNRESET) throw Error(kKilledWorker);
    throw_system_error("cannot reach the saved memory");
  }
  for (std::size_t done = 0; done < range.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(syscall(SYS_read, socket_.number(), destination + done, range.size() - done));
    if (count <= 0) throw Error(kKilledWorker);
    done += count;
  }
}

}  // namespace plait
