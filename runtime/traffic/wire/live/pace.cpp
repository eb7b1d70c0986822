#include "traffic/wire/live/pace.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <atomic>
#include <span>

#include "support/hash.hpp"
#include "support/real.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/readings.hpp"
#include "traffic/wire/live/stand_in.hpp"

namespace plait::live {
namespace {

constexpr int kPatienceMs = 1000;
// A poll that waits longer is left to the delays that the command acts out.
constexpr int kLongestPacedPollMs = 20;
constexpr std::size_t kMostPolled = 8;
constexpr std::size_t kCheckedBytes = 16;

struct Beat {
  enum Kind : std::uint8_t { nothing_polled, polled, nothing_read, read };

  static Beat from(std::int64_t number) {
    return {static_cast<Kind>(number & 3), static_cast<std::uint8_t>(number >> 2),
            static_cast<std::size_t>(number >> 10)};
  }
  void record() const { record_beat(static_cast<std::int64_t>(size << 10 | check << 2 | kind)); }

  Kind kind;
  std::uint8_t check = 0;  // of the first bytes
  std::size_t size = 0;
};

std::atomic<bool> is_forgone = false;

std::optional<Beat> next_beat() {
  const std::optional<std::int64_t> number = is_forgone ? std::nullopt : peek_beat();
  return number ? std::optional(Beat::from(*number)) : std::nullopt;
}

std::uint8_t check_of(const void* bytes, std::size_t size) {
  return static_cast<std::uint8_t>(hash_bytes(bytes, std::min(size, kCheckedBytes)));
}

ssize_t real_receive(int number, void* bytes, std::size_t size, int flags) {
  return PLAIT_REAL_AS(decltype(::recv), recv)(number, bytes, size, flags);
}
int real_poll(pollfd* set, nfds_t count, int milliseconds) {
  return PLAIT_REAL_AS(int(pollfd*, nfds_t, int), poll)(set, count, milliseconds);
}

bool await_bytes(int number) {
  pollfd input{number, POLLIN, 0};
  return real_poll(&input, 1, kPatienceMs) == 1;
}

// Peeks until there is so much, or the stream ends, or patience does.
ssize_t peek_until(int number, void* bytes, std::size_t size) {
  pollfd end{number, POLLRDHUP, 0};
  ssize_t count = 0;
  for (int waited = 0; (count = real_receive(number, bytes, size, MSG_PEEK | MSG_DONTWAIT)) > 0 &&
                       static_cast<std::size_t>(count) < size;
       ++waited) {
    if (waited == kPatienceMs || real_poll(&end, 1, 1) != 0)
      return real_receive(number, bytes, size, MSG_PEEK | MSG_DONTWAIT);
  }
  return count;
}

// Empty if the recording is of no help.
std::optional<ssize_t> replay_receive(int number, char* bytes, std::size_t size, int flags) {
  std::optional<Beat> beat;
  while ((beat = next_beat()) && beat->kind <= Beat::polled) drop_beat();
  if (!beat) return std::nullopt;
  drop_beat();
  const bool blocks = (flags & MSG_DONTWAIT) == 0 && (fcntl(number, F_GETFL) & O_NONBLOCK) == 0;
  if (beat->kind == Beat::nothing_read)
    return blocks ? std::nullopt : std::optional<ssize_t>(fail_with(EAGAIN));
  if (!blocks) await_bytes(number);
  // This waits, and fails, as the read itself would.
  const ssize_t first = real_receive(number, bytes, 1, flags | MSG_PEEK);
  const std::size_t checked = std::min(beat->size, kCheckedBytes);
  if (first <= 0 || beat->size == 0 || beat->size > size ||
      peek_until(number, bytes, checked) != static_cast<ssize_t>(checked) ||
      check_of(bytes, checked) != beat->check) {
    if (first != 0 || beat->size != 0) drop_all_beats();
    return first <= 0 ? std::optional(first) : std::nullopt;
  }
  if ((flags & MSG_PEEK) != 0) return peek_until(number, bytes, beat->size);
  std::size_t done = 0;
  for (ssize_t count = 1; done < beat->size && count > 0 && (done == 0 || await_bytes(number));
       done += std::max<ssize_t>(count, 0))
    count = real_receive(number, bytes + done, beat->size - done, flags | MSG_DONTWAIT);
  if (done < beat->size) drop_all_beats();
  return done > 0 ? std::optional<ssize_t>(done) : std::nullopt;
}

int replay_poll(std::span<pollfd> set, int milliseconds) {
  const std::optional<Beat> beat = next_beat();
  if (!beat || beat->kind > Beat::polled) return real_poll(set.data(), set.size(), milliseconds);
  drop_beat();
  if (beat->kind == Beat::polled) {
    const int found = real_poll(set.data(), set.size(), milliseconds + kPatienceMs);
    if (found == 0) drop_all_beats();
    return found;
  }
  // Only the outside is made to seem slow. What the program does to itself stays in sight.
  pollfd own[kMostPolled];
  std::ranges::transform(
      set, own, [](const pollfd& one) { return pollfd{is_stand_in(one.fd) ? -1 : one.fd, one.events, 0}; });
  const int found = real_poll(own, set.size(), milliseconds);
  for (std::size_t at = 0; at < set.size(); ++at) set[at].revents = own[at].revents;
  return found;
}

}  // namespace

ssize_t receive_at_pace(int number, void* bytes, std::size_t size, int flags) {
  if (size == 0 || (flags & ~(MSG_DONTWAIT | MSG_NOSIGNAL | MSG_PEEK)) != 0)
    return real_receive(number, bytes, size, flags);
  if (is_replaying()) {
    const std::optional<ssize_t> count = replay_receive(number, static_cast<char*>(bytes), size, flags);
    return count ? *count : real_receive(number, bytes, size, flags);
  }
  const ssize_t count = real_receive(number, bytes, size, flags);
  if (count >= 0) Beat{Beat::read, check_of(bytes, count), static_cast<std::size_t>(count)}.record();
  if (count < 0 && errno == EAGAIN) Beat{Beat::nothing_read}.record();
  return count;
}

int poll_at_pace(pollfd* set, nfds_t count, int milliseconds) {
  const std::span polled(set, count);
  if (milliseconds < 0 || milliseconds > kLongestPacedPollMs || count > kMostPolled ||
      std::ranges::none_of(polled, is_stand_in, &pollfd::fd))
    return real_poll(set, count, milliseconds);
  if (is_replaying()) return replay_poll(polled, milliseconds);
  const int found = real_poll(set, count, milliseconds);
  if (found >= 0) Beat{found > 0 ? Beat::polled : Beat::nothing_polled}.record();
  return found;
}

void forgo_pace() { is_forgone = true; }

}  // namespace plait::live
