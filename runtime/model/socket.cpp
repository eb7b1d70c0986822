#include "model/socket.hpp"

#include <algorithm>
#include <cstring>

#include "traffic/wire/explored/wire_replay.hpp"
#include "traffic/wire/seal.hpp"

namespace plait {

int Socket::open(int family, int type, int protocol) {
  if (family == AF_UNIX)
    return create(OpenFile::Kind::socket, [&] { return wire::seal::socket(family, type, protocol); });
  const int style = type & ~(SOCK_CLOEXEC | SOCK_NONBLOCK);
  const bool tcp = style == SOCK_STREAM && (protocol == 0 || protocol == IPPROTO_TCP);
  const bool udp = style == SOCK_DGRAM && (protocol == 0 || protocol == IPPROTO_UDP);
  if ((family != AF_INET && family != AF_INET6) || (!tcp && !udp)) return socket(family, type, protocol);
  const int made = create(OpenFile::Kind::socket, [&] { return wire::seal::socket(AF_UNIX, type, 0); });
  if (made < 0) return made;
  OpenFile& opened = table_.find(made);
  opened.family = static_cast<sa_family_t>(family);
  opened.datagrams = udp;
  return made;
}

int Socket::bind(const sockaddr* address, socklen_t size) {
  if (!file().is_own()) return ::bind(number(), address, size);
  return change([&] { return loopback().bind(address, size); });
}

int Socket::listen(int backlog) {
  if (file().kind == OpenFile::Kind::foreign) refuse_foreign(number());
  return change([&] {
    loopback().ensure_bound();
    // TCP makes clients wait when the backlog is full, and a local socket would turn them away.
    return ::listen(number(), file().family == AF_UNSPEC ? backlog : SOMAXCONN);
  });
}

LocalAddress Socket::route(const sockaddr* address, socklen_t size) {
  const std::optional<LocalAddress> local = loopback().route(address, size);
  if (WireReplay* outside = local ? nullptr : WireReplay::of(execution_))
    outside->leave(
        "The program sends to the outside by other means than a stream, which no recording holds.");
  if (!local) refuse("no socket of this execution has had that address, so it leads outside the process");
  loopback().ensure_bound();
  return *local;
}

int Socket::connect(const sockaddr* address, socklen_t size) {
  if (file().kind == OpenFile::Kind::foreign) refuse_foreign(number());
  if (file().kind != OpenFile::Kind::socket) return ::connect(number(), address, size);
  begin(POLLOUT, false);
  if (OutsideLink* link = file().outside) {
    const int error = link->take_error();
    return fail(error != 0 ? error : EISCONN);
  }
  if (WireReplay* outside = WireReplay::of(execution_);
      outside != nullptr && is_stream() && !loopback().is_own(address, size)) {
    if (const std::optional<wire::Address> peer = wire::Address::of(address, size))
      return connect_outside(*outside, *peer);
  }
  LocalAddress target = route(address, size);
  return static_cast<int>(persist([&] {
    const int result = wire::seal::connect(number(), target.data(), target.size);
    if (result != 0 && errno == ECONNREFUSED && file().datagrams) refuse("nobody receives on that UDP port");
    return result;
  }));
}

bool Socket::is_stream() const {
  int type = 0;
  socklen_t size = sizeof type;
  getsockopt(number(), SOL_SOCKET, SO_TYPE, &type, &size);
  return type == SOCK_STREAM;
}

int Socket::connect_outside(WireReplay& outside, const wire::Address& peer) {
  const auto [link, error] = outside.connect(number(), peer, !blocks() && peer.family() != AF_UNIX);
  file().outside = link;
  watch_idleness();
  changed();
  return error != 0 ? fail(error) : finish(0);
}

int Socket::show_recorded(const std::string& uri, sockaddr* address, socklen_t* size) const {
  wire::Address::from_uri(uri).value_or(wire::Address{}).hand_over(address, size);
  return finish(0);
}

int Socket::accept(sockaddr* address, socklen_t* size, int flags) {
  if (file().kind == OpenFile::Kind::foreign) refuse_foreign(number());
  begin(POLLIN, false);
  return static_cast<int>(persist([&] {
    LocalAddress peer;
    const int accepted = accept4(number(), peer.data(), &peer.size, flags);
    if (accepted < 0) return accepted;
    OpenFile& connection = table_.adopt(accepted, OpenFile::Kind::socket);
    connection.family = file().family;
    connection.host = file().host;
    loopback().show_peer(peer, address, size);
    return accepted;
  }));
}

int Socket::shut_down(int how) {
  if (file().kind == OpenFile::Kind::foreign) refuse_foreign(number());
  return change([&] {
    if (how != SHUT_RD && file().is_own()) file().broken = true;
    return shutdown(number(), how);
  });
}

int Socket::own_name(sockaddr* address, socklen_t* size) {
  if (const OutsideLink* link = file().outside) return show_recorded(link->recorded().local, address, size);
  if (file().family == AF_UNSPEC) return getsockname(number(), address, size);
  LocalAddress own;
  if (getsockname(number(), own.data(), &own.size) != 0) return -1;
  loopback().show_own(own, address, size);
  return finish(0);
}

int Socket::peer_name(sockaddr* address, socklen_t* size) {
  if (const OutsideLink* link = file().outside)
    return link->recorded().error == 0 ? show_recorded(link->peer(), address, size) : fail(ENOTCONN);
  if (file().family == AF_UNSPEC) return getpeername(number(), address, size);
  LocalAddress peer;
  if (getpeername(number(), peer.data(), &peer.size) != 0) return -1;
  loopback().show_peer(peer, address, size);
  return finish(0);
}

// These tune protocols that are not underneath.
bool Socket::is_only_remembered(int level, int option) const {
  return file().family != AF_UNSPEC && (level != SOL_SOCKET || option == SO_REUSEPORT);
}

int Socket::set_option(int level, int option, const void* value, socklen_t size) {
  if (!is_only_remembered(level, option)) return setsockopt(number(), level, option, value, size);
  int setting = 0;
  if (value != nullptr) std::memcpy(&setting, value, std::min<std::size_t>(size, sizeof setting));
  file().options.push_back({level, option, setting});
  return finish(0);
}

int Socket::get_option(int level, int option, void* value, socklen_t* size) {
  const OpenFile& socket = file();
  int setting = 0;
  if (socket.outside != nullptr && level == SOL_SOCKET && option == SO_ERROR) {
    setting = socket.outside->take_error();
  } else if (socket.family != AF_UNSPEC && level == SOL_SOCKET && option == SO_DOMAIN) {
    setting = socket.family;
  } else if (socket.family != AF_UNSPEC && level == SOL_SOCKET && option == SO_PROTOCOL) {
    setting = socket.datagrams ? IPPROTO_UDP : IPPROTO_TCP;
  } else if (!is_only_remembered(level, option)) {
    return getsockopt(number(), level, option, value, size);
  }
  for (const OpenFile::Option& set : socket.options) {
    if (set.level == level && set.option == option) setting = set.value;
  }
  std::memset(value, 0, *size);
  std::memcpy(value, &setting, std::min<std::size_t>(*size, sizeof setting));
  return finish(0);
}

}  // namespace plait
