// Reading, writing, receiving and sending.
#include "model/transfer.hpp"
#include "shims/shim.hpp"
#include "support/fortified.hpp"

namespace plait {
namespace {

// A call for many messages may stop after any of them.
int one_message(mmsghdr& message, ssize_t size) {
  if (size < 0) return -1;
  message.msg_len = static_cast<unsigned>(size);
  return 1;
}

}  // namespace

PLAIT_SHIM(ssize_t, read, int number, void* bytes, std::size_t size) {
  PLAIT_ENTER_OR_FORWARD(read, number, bytes, size);
  const iovec part{bytes, size};
  return Transfer(execution, "read", number).read(&part, 1);
}

PLAIT_SHIM(ssize_t, __read_chk, int number, void* bytes, std::size_t size, std::size_t capacity) {
  check_capacity(size, capacity);
  return plait_shim_read(number, bytes, size);
}

PLAIT_SHIM(ssize_t, readv, int number, const iovec* parts, int count) {
  PLAIT_ENTER_OR_FORWARD(readv, number, parts, count);
  return Transfer(execution, "readv", number).read(parts, count);
}

PLAIT_SHIM(ssize_t, write, int number, void* bytes, std::size_t size) {
  PLAIT_ENTER_OR_FORWARD(write, number, bytes, size);
  const iovec part{bytes, size};
  return Transfer(execution, "write", number).write(&part, 1);
}

PLAIT_SHIM(ssize_t, writev, int number, const iovec* parts, int count) {
  PLAIT_ENTER_OR_FORWARD(writev, number, parts, count);
  return Transfer(execution, "writev", number).write(parts, count);
}

PLAIT_SHIM(int, eventfd_read, int number, std::uint64_t* count) {
  PLAIT_ENTER_OR_FORWARD(eventfd_read, number, count);
  const iovec part{count, sizeof *count};
  return Transfer(execution, "eventfd_read", number).read(&part, 1) == sizeof *count ? 0 : -1;
}

PLAIT_SHIM(int, eventfd_write, int number, std::uint64_t count) {
  PLAIT_ENTER_OR_FORWARD(eventfd_write, number, count);
  const iovec part{&count, sizeof count};
  return Transfer(execution, "eventfd_write", number).write(&part, 1) == sizeof count ? 0 : -1;
}

PLAIT_SHIM(ssize_t, recvfrom, int number, void* bytes, std::size_t size, int flags, sockaddr* sender,
           socklen_t* sender_size) {
  PLAIT_ENTER_OR_FORWARD(recvfrom, number, bytes, size, flags, sender, sender_size);
  iovec part{bytes, size};
  msghdr message{sender, sender != nullptr ? *sender_size : 0, &part, 1};
  const ssize_t received = Transfer(execution, "recv", number).receive(message, flags);
  if (sender != nullptr) *sender_size = message.msg_namelen;
  return received;
}

PLAIT_SHIM(ssize_t, __recvfrom_chk, int number, void* bytes, std::size_t size, std::size_t capacity,
           int flags, sockaddr* sender, socklen_t* sender_size) {
  check_capacity(size, capacity);
  return plait_shim_recvfrom(number, bytes, size, flags, sender, sender_size);
}

PLAIT_SHIM(ssize_t, recv, int number, void* bytes, std::size_t size, int flags) {
  return plait_shim_recvfrom(number, bytes, size, flags, nullptr, nullptr);
}

PLAIT_SHIM(ssize_t, __recv_chk, int number, void* bytes, std::size_t size, std::size_t capacity, int flags) {
  return plait_shim___recvfrom_chk(number, bytes, size, capacity, flags, nullptr, nullptr);
}

PLAIT_SHIM(ssize_t, recvmsg, int number, msghdr* message, int flags) {
  PLAIT_ENTER_OR_FORWARD(recvmsg, number, message, flags);
  return Transfer(execution, "recvmsg", number).receive(*message, flags);
}

PLAIT_SHIM(int, recvmmsg, int number, mmsghdr* messages, unsigned count, int flags, timespec* timeout) {
  PLAIT_ENTER_OR_FORWARD(recvmmsg, number, messages, count, flags, timeout);
  if (count == 0) return 0;
  return one_message(
      *messages, Transfer(execution, "recvmmsg", number).receive(messages->msg_hdr, flags & ~MSG_WAITFORONE));
}

PLAIT_SHIM(ssize_t, sendto, int number, void* bytes, std::size_t size, int flags, sockaddr* target,
           socklen_t target_size) {
  PLAIT_ENTER_OR_FORWARD(sendto, number, bytes, size, flags, target, target_size);
  iovec part{bytes, size};
  return Transfer(execution, "send", number).send({target, target_size, &part, 1}, flags);
}

PLAIT_SHIM(ssize_t, send, int number, void* bytes, std::size_t size, int flags) {
  return plait_shim_sendto(number, bytes, size, flags, nullptr, 0);
}

PLAIT_SHIM(ssize_t, sendmsg, int number, const msghdr* message, int flags) {
  PLAIT_ENTER_OR_FORWARD(sendmsg, number, message, flags);
  return Transfer(execution, "sendmsg", number).send(*message, flags);
}

PLAIT_SHIM(int, sendmmsg, int number, mmsghdr* messages, unsigned count, int flags) {
  PLAIT_ENTER_OR_FORWARD(sendmmsg, number, messages, count, flags);
  if (count == 0) return 0;
  return one_message(*messages, Transfer(execution, "sendmmsg", number).send(messages->msg_hdr, flags));
}

}  // namespace plait
