#include "model/transfer.hpp"

#include <sys/stat.h>

#include <climits>

#include "model/arenas.hpp"
#include "model/entropy.hpp"
#include "model/file_call.hpp"
#include "model/plain_access.hpp"
#include "traffic/traffic.hpp"

namespace plait {
namespace {

using Kind = OpenFile::Kind;

std::span<iovec> span_of(const iovec* parts, std::size_t count) { return {const_cast<iovec*>(parts), count}; }

ssize_t size_of(std::span<const iovec> parts) {
  std::size_t size = 0;
  for (const iovec& part : parts) size += part.iov_len;
  return static_cast<ssize_t>(size);
}

// What is left of the part in which the first `done` bytes end.
iovec rest_after(std::span<const iovec> parts, std::size_t done) {
  for (const iovec& part : parts) {
    if (done < part.iov_len) return {static_cast<char*>(part.iov_base) + done, part.iov_len - done};
    done -= part.iov_len;
  }
  return {};
}

}  // namespace

// With `whole`, a call that may block goes on until all is moved. `attempt` gets the parts that are left.
template <class Attempt>
ssize_t Transfer::move(std::span<iovec> parts, bool whole, Attempt attempt) {
  const auto some = [&](std::span<iovec> left) {
    return persist([&] {
      for (const iovec& part : left) {
        if (part.iov_len != 0) Arenas::check_use(execution_, address_of(part.iov_base));
      }
      return attempt(left);
    });
  };
  ssize_t done = some(parts);
  while (whole && blocks() && done > 0 && done < size_of(parts)) {
    iovec rest = rest_after(parts, done);
    const ssize_t more = some({&rest, 1});
    if (more <= 0) return finish(done);
    done += more;
  }
  return done;
}

// Data would be there for the first execution alone, and waiting for it would depend on real time.
void Transfer::allow_only_end_of_input() const {
  pollfd input{number(), POLLIN, 0};
  if (poll(&input, 1, 0) != 1 || input.revents != POLLHUP) refuse_foreign(number());
}

// A recorded peer's reset is an end of input to the kernel.
ssize_t Transfer::or_reset(ssize_t received) const {
  OutsideLink* link = received == 0 ? file().outside : nullptr;
  const int error = link != nullptr ? link->take_error() : 0;
  return error != 0 ? fail(error) : received;
}

// With a recording, a connection that is older than the execution must not carry its sends to a real peer.
void Transfer::keep_inside() const {
  struct stat status{};
  if (Traffic::current() != nullptr && fstat(number(), &status) == 0 && S_ISSOCK(status.st_mode))
    refuse_foreign(number());
}

// The first `size` bytes, if code with hooks has made the call.
void Transfer::check_buffers(std::span<const iovec> parts, ssize_t size, std::uint8_t kind) const {
  if (!execution_.hooked_code().site_of(execution_.self().site)) return;
  for (const iovec& part : parts) {
    const ssize_t used = std::min(size, static_cast<ssize_t>(part.iov_len));
    if (used > 0) plain_access(execution_, execution_.self(), address_of(part.iov_base), used, kind);
    size -= used;
  }
}

ssize_t Transfer::read(const iovec* parts, int count) {
  const ssize_t size = read_unchecked(parts, count);
  if (size > 0) check_buffers(span_of(parts, count), size, Use::kWrite);
  return size;
}

ssize_t Transfer::receive(msghdr& message, int flags) {
  const ssize_t size = receive_unchecked(message, flags);
  if (size > 0) check_buffers(span_of(message.msg_iov, message.msg_iovlen), size, Use::kWrite);
  return size;
}

ssize_t Transfer::read_unchecked(const iovec* parts, int count) {
  if (count < 0 || count > IOV_MAX) return fail(EINVAL);
  const Kind kind = file().kind;
  if (kind == Kind::entropy) {
    for (const iovec& part : span_of(parts, count))
      fill_with_entropy(execution_.self(), part.iov_base, part.iov_len);
    return finish(size_of(span_of(parts, count)));
  }
  if (kind == Kind::foreign) allow_only_end_of_input();
  if (kind == Kind::plain) FileCall{FileCall::Effect::reads}.begin(execution_);
  if (kind <= Kind::foreign) return finish(readv(number(), parts, count));
  begin(POLLIN, false);
  return persist([&] {
    if (count > 0) Arenas::check_use(execution_, address_of(parts[0].iov_base));
    return or_reset(readv(number(), parts, count));
  });
}

ssize_t Transfer::write(const iovec* parts, int count) {
  if (count < 0 || count > IOV_MAX) return fail(EINVAL);
  const Kind kind = file().kind;
  if (kind == Kind::timer) return fail(EINVAL);
  if (kind == Kind::socket)
    return send({.msg_iov = const_cast<iovec*>(parts), .msg_iovlen = std::size_t(count)}, 0);
  check_buffers(span_of(parts, count), SSIZE_MAX, 0);
  // Output may leave the execution, but a count in an older eventfd would stay for the next one.
  struct stat status{};
  if (kind == Kind::foreign && fstat(number(), &status) == 0 && (status.st_mode & S_IFMT) == 0) {
    refuse_foreign(number());
  }
  if (kind == Kind::foreign) keep_inside();
  if (kind == Kind::plain && number() > STDERR_FILENO) FileCall{FileCall::Effect::writes}.begin(execution_);
  if (kind <= Kind::foreign) return finish(writev(number(), parts, count));
  begin(POLLOUT, false);
  return move(span_of(parts, count), kind == Kind::pipe, [&](std::span<iovec> left) {
    return writev(number(), left.data(), static_cast<int>(left.size()));
  });
}

ssize_t Transfer::receive_unchecked(msghdr& message, int flags) {
  if (file().kind == Kind::foreign) refuse_foreign(number());
  if (file().kind != Kind::socket) return recvmsg(number(), &message, flags);
  const bool whole = (flags & MSG_WAITALL) != 0 && is_stream();
  const bool peeks = (flags & MSG_PEEK) != 0;
  if (whole && peeks) refuse("it combines MSG_PEEK and MSG_WAITALL");
  begin(POLLIN, (flags & MSG_DONTWAIT) != 0);
  return move(span_of(message.msg_iov, message.msg_iovlen), whole, [&](std::span<iovec> left) {
    if (left.data() != message.msg_iov) return recv(number(), left[0].iov_base, left[0].iov_len, flags);
    LocalAddress sender;
    msghdr local = message;
    local.msg_name = sender.data();
    local.msg_namelen = sender.size;
    const ssize_t size = or_reset(recvmsg(number(), &local, flags));
    if (size < 0) return size;
    sender.size = local.msg_namelen;
    loopback().show_peer(sender, static_cast<sockaddr*>(message.msg_name), &message.msg_namelen);
    message.msg_controllen = local.msg_controllen;
    message.msg_flags = local.msg_flags;
    return size;
  });
}

// Where a local socket's answer differs from that of TCP or UDP, this gives theirs.
ssize_t Transfer::send_some(const msghdr& message, int flags) {
  OpenFile& socket = file();
  if (socket.family == AF_UNSPEC || socket.broken) return sendmsg(number(), &message, flags);
  const ssize_t size = sendmsg(number(), &message, flags | MSG_NOSIGNAL);
  if (size >= 0) return size;
  if (socket.datagrams && errno == EAGAIN) refuse("more datagrams are unread than a local socket can hold");
  // A sender learns that nobody is there only from the answer to what it has sent.
  if (errno != (socket.datagrams ? ECONNREFUSED : EPIPE)) return size;
  socket.broken = !socket.datagrams;
  return size_of(span_of(message.msg_iov, message.msg_iovlen));
}

ssize_t Transfer::send(const msghdr& message, int flags) {
  check_buffers(span_of(message.msg_iov, message.msg_iovlen), SSIZE_MAX, 0);
  if (file().kind != Kind::socket) {
    keep_inside();
    return sendmsg(number(), &message, flags);
  }
  begin(POLLOUT, (flags & MSG_DONTWAIT) != 0);
  msghdr local = message;
  LocalAddress target;
  if (file().family != AF_UNSPEC && !file().datagrams) {
    local.msg_namelen = 0;
  } else if (message.msg_name != nullptr && message.msg_namelen != 0) {
    target = route(static_cast<const sockaddr*>(message.msg_name), message.msg_namelen);
    local.msg_name = target.data();
    local.msg_namelen = target.size;
  }
  return move(span_of(message.msg_iov, message.msg_iovlen), true, [&](std::span<iovec> left) {
    if (left.data() == message.msg_iov) return send_some(local, flags);
    return send_some({.msg_iov = left.data(), .msg_iovlen = left.size()}, flags);
  });
}

}  // namespace plait
