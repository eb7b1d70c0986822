#include "traffic/wire/explored/outside_link.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include "traffic/traffic.hpp"

namespace plait {
namespace {

constexpr std::size_t kChunk = 1 << 14;
constexpr std::size_t kBytesPerStep = 64;
constexpr const char* kFaultPhrases[] = {"the connection is reset", "the reply does not come in time",
                                         "the reply comes in two parts"};

}  // namespace

OutsideLink::OutsideLink(Execution& execution, wire::Player& player, wire::Index connection, int end)
    : Conversation(player, Traffic::current()->rules(), connection),
      execution_(execution),
      recorded_(player.transcript().connections[connection]),
      end_(end) {}

wire::Fault OutsideLink::choose_fault(const wire::Exchange& exchange) {
  const std::uint32_t fault = execution_.decide_fault(std::size(kFaultPhrases));
  if (Event* event = fault != 0 ? execution_.record(Op::fault) : nullptr)
    event->text = fmt::format("sends {} to {}, and {}", wire::in_quotes(exchange.request), peer(),
                              kFaultPhrases[fault - 1]);
  return static_cast<wire::Fault>(fault);
}

void OutsideLink::fail(int error) {
  error_ = error;
  close(std::exchange(end_, -1));
}

bool OutsideLink::pump(short events, Time now) {
  const bool heard = end_ >= 0 && (events & ~POLLOUT) != 0 && listen(events, now);
  return (end_ >= 0 && speak(now)) || heard;
}

bool OutsideLink::listen(short events, Time now) {
  // The thread's own stack may be small.
  static char bytes[kChunk];
  bool heard = false;
  for (ssize_t count = kChunk; count == kChunk || (count > 0 && (events & POLLRDHUP) != 0);) {
    count = recv(end_, bytes, sizeof bytes, MSG_DONTWAIT);
    if (count <= 0) break;
    execution_.charge(count / kBytesPerStep);
    hear({bytes, static_cast<std::size_t>(count)}, now);
    heard = true;
  }
  if ((events & POLLHUP) != 0) {
    hear_close(now);
    fail(0);
  } else if ((events & POLLRDHUP) != 0 && !std::exchange(has_heard_end_, true)) {
    hear_end(now);
  }
  return heard;
}

bool OutsideLink::speak(Time now) {
  for (bool spoke = false;; spoke = true) {
    const auto [bytes, end] = arrival(now);
    if (!bytes.empty()) {
      const ssize_t count = send(end_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count <= 0) return spoke;
      execution_.charge(count / kBytesPerStep);
      deliver(count);
    } else if (end == wire::End::reset) {
      hear_close(now);
      fail(ECONNRESET);
      return true;
    } else if (end == wire::End::closed && !std::exchange(has_said_end_, true)) {
      deliver(0);
      shutdown(end_, SHUT_WR);
    } else {
      return spoke;
    }
  }
}

}  // namespace plait
