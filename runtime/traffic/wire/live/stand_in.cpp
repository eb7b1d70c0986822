#include "traffic/wire/live/stand_in.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <array>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

#include "support/real.hpp"
#include "traffic/wire/live/pace.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/readings.hpp"

namespace plait::live {
namespace {

constexpr std::string_view kNamePrefix = "@plait-stand-in:";
constexpr int kSendBuffer = 1 << 17;

struct Watch {
  ino_t inode;
  epoll_event event;
};

std::mutex watching;
// By socket and epoll set. Never destroyed, as threads may outlive main.
auto& watches() {
  static auto& all = *[] {
    pthread_atfork([] { watching.lock(); }, [] { watching.unlock(); }, [] { watching.unlock(); });
    return new std::map<std::pair<int, int>, Watch>();
  }();
  return all;
}
std::atomic<bool> has_copies = false;

// By descriptor: whether the last send on it was a marked call's. Beyond these, each send is announced.
std::array<std::atomic<bool>, 1 << 16> last_was_marked;
std::atomic<bool> has_marked_sends = false;

ino_t inode_of(int number) {
  struct stat status{};
  return fstat(number, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

bool is_unconnected(int number) {
  const int error = errno;
  sockaddr_storage peer{};
  socklen_t size = sizeof peer;
  const bool result = syscall(SYS_getpeername, number, &peer, &size) != 0 && errno == ENOTCONN;
  errno = error;
  return result;
}

std::vector<int> copies_of(int number) {
  if (!has_copies) return {number};
  std::vector<int> copies;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int other = std::stoi(entry.path().filename());
    if (inode_of(other) == inode_of(number)) copies.push_back(other);
  }
  return copies;
}

void replace(int number, int by) {
  auto& all = watches();
  const std::lock_guard lock(watching);
  const auto first = all.lower_bound({number, 0});
  const auto last = all.lower_bound({number + 1, 0});
  std::vector<std::pair<int, epoll_event>> moved;
  for (auto at = first; at != last; ++at) {
    if (at->second.inode == inode_of(number) &&
        syscall(SYS_epoll_ctl, at->first.second, EPOLL_CTL_DEL, number, nullptr) == 0)
      moved.emplace_back(at->first.second, at->second.event);
  }
  all.erase(first, last);
  syscall(SYS_dup3, by, number, (fcntl(number, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
  for (auto& [epoll, event] : moved) syscall(SYS_epoll_ctl, epoll, EPOLL_CTL_ADD, number, &event);
  if (static_cast<std::size_t>(number) < last_was_marked.size())
    last_was_marked[number] = thread_flags.marked != 0;
}

void take_over_settings(int from, int to) {
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    timeval limit{};
    socklen_t size = sizeof limit;
    syscall(SYS_getsockopt, from, SOL_SOCKET, option, &limit, &size);
    syscall(SYS_setsockopt, to, SOL_SOCKET, option, &limit, size);
  }
  syscall(SYS_setsockopt, to, SOL_SOCKET, SO_SNDBUF, &kSendBuffer, sizeof kSendBuffer);
}

// Bytes that the command does not pass on. It leaves the last that it has seen unread, since closing a local
// socket with unread bytes is a reset. And until it reads a quarter of the buffer, the socket is not
// writable, like one that is still connecting.
std::size_t send_ballast(int number, bool connects_later) {
  const std::string ballast(connects_later ? (real_option(number, SO_SNDBUF) / 4) + 1 : 1, '\0');
  return std::max<long>(syscall(SYS_write, number, ballast.data(), ballast.size()), 0);
}

}  // namespace

int real_option(int number, int option) {
  int value = -1;
  socklen_t size = sizeof value;
  syscall(SYS_getsockopt, number, SOL_SOCKET, option, &value, &size);
  return value;
}

bool is_stand_in(int number) {
  if (!is_on()) return false;
  const int error = errno;
  const std::optional<wire::Address> own = wire::Address::own(number);
  errno = error;
  return own && own->family() == AF_UNIX && own->host().starts_with(kNamePrefix);
}

std::optional<wire::Message> ask_about(int number, std::string_view question, recording::Json fields,
                                       const std::vector<int>& files) {
  fields["inode"] = inode_of(number);
  return ask(question, std::move(fields), files);
}

int connect_outside(int number, const wire::Address& peer) {
  const int errno_before = errno;
  const int mode = fcntl(number, F_GETFL);
  const bool connects_later = (mode & O_NONBLOCK) != 0 && peer.family() != AF_UNIX;
  begin_chapter();
  int error = 0;
  if (is_recording()) {
    error = PLAIT_REAL_AS(decltype(::connect), connect)(number, peer.data(), peer.size) == 0 ? 0 : errno;
    if (error == EINTR) return -1;
    if (error == EINPROGRESS && connects_later) error = 0;
  }
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return -1;
  const Descriptor near(ends[0]);
  const Descriptor far(ends[1]);
  take_over_settings(number, near.number());
  if (const auto name =
          wire::Address::from_uri(fmt::format("unix://{}{}", kNamePrefix, inode_of(near.number()))))
    syscall(SYS_bind, near.number(), name->data(), name->size);
  if (thread_flags.marked != 0) has_marked_sends = true;
  const std::optional<wire::Message> answer =
      ask_about(near.number(), "connect",
                {{"peer", peer.uri()},
                 {"opener", name_of_thread()},
                 {"error", error},
                 {"later", connects_later},
                 {"marked", thread_flags.marked != 0},
                 {"ballast", send_ballast(near.number(), connects_later)}},
                {far.number(), number});
  // A process that outlives the recording goes on as it would have.
  if (!answer && is_recording() && error == 0) return connects_later ? fail_with(EINPROGRESS) : 0;
  if (!is_recording() || answer) error = answer ? answer->fields["error"].get<int>() : ENETUNREACH;
  if (error != 0) return fail_with(error);
  fcntl(near.number(), F_SETFL, mode);
  std::vector<int> copies = copies_of(number);
  for (const int copy : copies) replace(copy, near.number());
  errno = errno_before;
  return connects_later ? fail_with(EINPROGRESS) : 0;
}

void note_epoll(int epoll, int operation, int number, const epoll_event* event) {
  if (!is_on() || operation == EPOLL_CTL_DEL) return;
  if ((event->events & EPOLLET) != 0) forgo_pace();
  if (!is_unconnected(number)) return;
  auto& all = watches();
  const std::lock_guard lock(watching);
  all[{number, epoll}] = {inode_of(number), *event};
}

void note_copy(int number) {
  if (is_on() && is_unconnected(number)) has_copies = true;
}

void note_sender(int number) {
  const bool is_marked = thread_flags.marked != 0;
  if (!is_marked && !has_marked_sends.load(std::memory_order_relaxed)) return;
  const bool is_tracked = static_cast<std::size_t>(number) < last_was_marked.size();
  if ((is_tracked && last_was_marked[number] == is_marked) || !is_recording() || !is_stand_in(number)) return;
  has_marked_sends = true;
  ask_about(number, "sender", {{"marked", is_marked}});
  if (is_tracked) last_was_marked[number] = is_marked;
}

}  // namespace plait::live
