// Sending. The bytes need no shim, but an address that comes with them does, and so does a marked call.
#include <sys/uio.h>

#include "traffic/wire/interpose.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/routes.hpp"
#include "traffic/wire/live/stand_in.hpp"
#include "traffic/wire/stdio_bridge.hpp"

namespace plait::live {

PLAIT_INTERPOSE(ssize_t, write, int number, const void* bytes, std::size_t size) {
  note_sender(number);
  return PLAIT_NEXT(write)(number, bytes, size);
}

PLAIT_INTERPOSE(ssize_t, writev, int number, const iovec* parts, int count) {
  note_sender(number);
  return PLAIT_NEXT(writev)(number, parts, count);
}

PLAIT_INTERPOSE(ssize_t, send, int number, const void* bytes, std::size_t size, int flags) {
  note_sender(number);
  return PLAIT_NEXT(send)(number, bytes, size, flags);
}

PLAIT_INTERPOSE(ssize_t, sendmsg, int number, const msghdr* message, int flags) {
  note_sender(number);
  if (message == nullptr || message->msg_name == nullptr || !is_on())
    return PLAIT_NEXT(sendmsg)(number, message, flags);
  const auto* target = static_cast<const sockaddr*>(message->msg_name);
  if (real_option(number, SO_TYPE) != SOCK_STREAM)
    return may_reach(target, message->msg_namelen, true) ? PLAIT_NEXT(sendmsg)(number, message, flags)
                                                         : fail_with(ENETUNREACH);
  if ((flags & MSG_FASTOPEN) != 0 && connect(number, target, message->msg_namelen) != 0 && errno != EISCONN)
    return -1;
  // TCP ignores the address, and a stand-in would not.
  msghdr plain = *message;
  plain.msg_name = nullptr;
  plain.msg_namelen = 0;
  return PLAIT_NEXT(sendmsg)(number, &plain, flags & ~MSG_FASTOPEN);
}

PLAIT_INTERPOSE(ssize_t, sendto, int number, void* bytes, std::size_t size, int flags, sockaddr* target,
                socklen_t target_size) {
  PLAIT_NEXT_UNLESS_ON(sendto, number, bytes, size, flags, target, target_size);
  iovec part{bytes, size};
  const msghdr message{target, target_size, &part, 1};
  return plait_interposed_sendmsg(number, &message, flags);
}

PLAIT_INTERPOSE(int, sendmmsg, int number, mmsghdr* messages, unsigned count, int flags) {
  PLAIT_NEXT_UNLESS_ON(sendmmsg, number, messages, count, flags);
  int sent = 0;
  for (mmsghdr& message : std::span(messages, count)) {
    const ssize_t size = plait_interposed_sendmsg(number, &message.msg_hdr, flags);
    if (size < 0) return sent > 0 ? sent : -1;
    message.msg_len = static_cast<unsigned>(size);
    ++sent;
  }
  return sent;
}

PLAIT_INTERPOSE(FILE*, fdopen, int number, const char* mode) {
  PLAIT_NEXT_UNLESS_ON(fdopen, number, mode);
  struct stat status{};
  const bool is_watched = is_stand_in(number) || (fstat(number, &status) == 0 && wire::is_entropy(status));
  return is_watched ? wire::stream_through_shims(number, mode) : PLAIT_NEXT(fdopen)(number, mode);
}

}  // namespace plait::live
