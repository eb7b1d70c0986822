// Reading, receiving and polling.
#include <sys/socket.h>
#include <sys/uio.h>

#include "support/fortified.hpp"
#include "traffic/wire/interpose.hpp"
#include "traffic/wire/live/pace.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/readings.hpp"
#include "traffic/wire/live/stand_in.hpp"
#include "traffic/wire/stdio_bridge.hpp"

namespace plait::live {

PLAIT_INTERPOSE(ssize_t, read, int number, void* bytes, std::size_t size) {
  PLAIT_NEXT_UNLESS_ON(read, number, bytes, size);
  struct stat status{};
  fstat(number, &status);
  if (S_ISSOCK(status.st_mode) && is_stand_in(number)) return receive_at_pace(number, bytes, size, 0);
  const ssize_t count = PLAIT_NEXT(read)(number, bytes, size);
  if (count > 0 && wire::is_entropy(status)) pass_entropy(bytes, count);
  return count;
}

PLAIT_INTERPOSE(ssize_t, __read_chk, int number, void* bytes, std::size_t size, std::size_t capacity) {
  check_capacity(size, capacity);
  return plait_interposed_read(number, bytes, size);
}

PLAIT_INTERPOSE(ssize_t, readv, int number, const iovec* parts, int count) {
  PLAIT_NEXT_UNLESS_ON(readv, number, parts, count);
  const ssize_t size = PLAIT_NEXT(readv)(number, parts, count);
  if (struct stat status{}; size <= 0 || fstat(number, &status) != 0 || !wire::is_entropy(status))
    return size;
  for (std::size_t left = size; left > 0; left -= std::min(left, parts++->iov_len))
    pass_entropy(parts->iov_base, std::min(left, parts->iov_len));
  return size;
}

PLAIT_INTERPOSE(ssize_t, recv, int number, void* bytes, std::size_t size, int flags) {
  return is_stand_in(number) ? receive_at_pace(number, bytes, size, flags)
                             : PLAIT_NEXT(recv)(number, bytes, size, flags);
}

PLAIT_INTERPOSE(ssize_t, __recv_chk, int number, void* bytes, std::size_t size, std::size_t capacity,
                int flags) {
  check_capacity(size, capacity);
  return plait_interposed_recv(number, bytes, size, flags);
}

PLAIT_INTERPOSE(int, poll, pollfd* set, nfds_t count, int milliseconds) {
  PLAIT_NEXT_UNLESS_ON(poll, set, count, milliseconds);
  return poll_at_pace(set, count, milliseconds);
}

PLAIT_INTERPOSE(int, __poll_chk, pollfd* set, nfds_t count, int milliseconds, std::size_t capacity) {
  check_capacity(count, capacity / sizeof *set);
  return plait_interposed_poll(set, count, milliseconds);
}

}  // namespace plait::live
