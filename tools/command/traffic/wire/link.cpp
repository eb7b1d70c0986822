#include "traffic/wire/link.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>

namespace plait {

Link::Link(wire::Message& question, LinkState& state)
    : end_(std::move(question.files.at(0))),
      socket_(std::move(question.files.at(1))),
      state_(state),
      seen_(question.fields.at("ballast")) {}

Link::Program Link::program() const {
  pollfd end{end_.number(), POLLRDHUP, 0};
  poll(&end, 1, 0);
  if ((end.revents & POLLHUP) != 0) return Program::has_closed;
  return (end.revents & POLLRDHUP) != 0 ? Program::only_listens : Program::sends;
}

std::string_view Link::read() {
  static char bytes[kChunk];
  const ssize_t count = recv(end_.number(), bytes, sizeof bytes, MSG_PEEK | MSG_DONTWAIT);
  if (count <= 1) return {};
  const auto size = static_cast<std::size_t>(count);
  recv(end_.number(), bytes, size - 1, MSG_DONTWAIT);
  const std::string_view fresh = std::string_view(bytes, size).substr(std::min(seen_, size));
  seen_ = std::max(seen_, size) - (size - 1);
  return fresh;
}

std::size_t Link::write(std::string_view bytes) {
  const ssize_t count = send(end_.number(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) return count;
  // The program no longer listens.
  return errno == EAGAIN ? 0 : bytes.size();
}

void Link::let_go() {
  char last = 0;
  recv(end_.number(), &last, 1, MSG_DONTWAIT);
  set_over();
}

void Link::end_stream(wire::End end) {
  if (end == wire::End::reset) {
    set_over();
  } else {
    shutdown(end_.number(), SHUT_WR);
  }
}

}  // namespace plait
