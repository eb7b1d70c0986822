#include "memory/keeper.hpp"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/hash.hpp"

namespace plait {
namespace {

// Writes nothing but its own stack. It ends when the worker's end of the socket closes.
[[noreturn]] void serve(int socket) {
  Range range;
  while (recv(socket, &range, sizeof range, MSG_WAITALL) == sizeof range &&
         write_all(socket, pointer_to(range.begin), range.size())) {
  }
  _exit(0);
}

}  // namespace

Keeper::Keeper() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_system_error("socketpair");
  const Descriptor theirs(ends[0]);
  socket_ = Descriptor(ends[1]).out_of_the_way();
  // This object is in shared memory, where the worker may change it before the keeper has begun.
  const int ours = socket_.number();
  // The bare system call runs no fork handlers, and with no exit signal the program's wait() never sees it.
  const auto child = static_cast<pid_t>(syscall(SYS_clone, 0, nullptr, nullptr, nullptr, nullptr));
  if (child < 0) throw_system_error("cannot fork");
  if (child == 0) {
    close(ours);
    serve(theirs.number());
  }
  process_ = child;
}

Keeper::~Keeper() {
  socket_ = Descriptor();
  waitpid(process_, nullptr, __WALL);
}

void Keeper::fetch(Range range, std::byte* destination) const {
  // If the keeper has been killed, a SIGPIPE would look like the program's own crash.
  if (TEMP_FAILURE_RETRY(send(socket_.number(), &range, sizeof range, MSG_NOSIGNAL)) < 0) {
    if (errno == EPIPE || errno == ECONNRESET) throw Error(kKilledWorker);
    throw_system_error("cannot reach the saved memory");
  }
  for (std::size_t done = 0; done < range.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(socket_.number(), destination + done, range.size() - done));
    if (count <= 0) throw Error(kKilledWorker);
    done += count;
  }
}

}  // namespace plait
