#include "model/loopback.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstring>

namespace plait {
namespace {

constexpr socklen_t kPathOffset = offsetof(sockaddr_un, sun_path);

// The abstract name of a port.
struct PortName {
  char mark[8] = "\0plait:";
  pid_t process = 0;
  sa_family_t family = 0;
  std::uint16_t port = 0;
};

// An IPv4 host is in its IPv6 form.
struct Endpoint {
  in6_addr host{};
  std::uint16_t port = 0;
};

in6_addr mapped(in_addr_t host) {
  in6_addr result{};
  result.s6_addr32[2] = htonl(0xffff);
  result.s6_addr32[3] = host;
  return result;
}

bool is_any(const in6_addr& host) {
  return IN6_IS_ADDR_UNSPECIFIED(&host) || (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr32[3] == INADDR_ANY);
}

bool is_this_host(const in6_addr& host) {
  return is_any(host) || IN6_IS_ADDR_LOOPBACK(&host) ||
         (IN6_IS_ADDR_V4MAPPED(&host) && host.s6_addr[12] == IN_LOOPBACKNET);
}

in6_addr this_host(sa_family_t family) {
  return family == AF_INET ? mapped(htonl(INADDR_LOOPBACK)) : in6addr_loopback;
}

std::optional<Endpoint> endpoint_of(const sockaddr* address, socklen_t size) {
  if (size >= sizeof(sockaddr_in) && address->sa_family == AF_INET) {
    const auto* four = reinterpret_cast<const sockaddr_in*>(address);
    return Endpoint{mapped(four->sin_addr.s_addr), ntohs(four->sin_port)};
  }
  if (size >= sizeof(sockaddr_in6) && address->sa_family == AF_INET6) {
    const auto* six = reinterpret_cast<const sockaddr_in6*>(address);
    return Endpoint{six->sin6_addr, ntohs(six->sin6_port)};
  }
  return std::nullopt;
}

LocalAddress address_of_port(sa_family_t family, std::uint16_t port) {
  const PortName name{.process = getpid(), .family = family, .port = port};
  LocalAddress address{{AF_UNIX, {}}, kPathOffset + sizeof name};
  std::memcpy(address.name.sun_path, &name, sizeof name);
  return address;
}

LocalAddress copy_of(const sockaddr* address, socklen_t size) {
  LocalAddress copy{{}, std::min<socklen_t>(size, sizeof copy.name)};
  if (address != nullptr) std::memcpy(&copy.name, address, copy.size);
  return copy;
}

std::uint64_t hash_of(const LocalAddress& address) {
  const char* path = address.name.sun_path;
  const std::size_t size = std::max(address.size, kPathOffset) - kPathOffset;
  return hash_bytes(path, path[0] == '\0' ? size : strnlen(path, size));
}

void hand_over(const void* from, socklen_t from_size, sockaddr* address, socklen_t* size) {
  if (address == nullptr || size == nullptr) return;
  std::memcpy(address, from, std::min(from_size, *size));
  *size = from_size;
}

}  // namespace

int Loopback::bind_to(LocalAddress address) {
  if (::bind(number_, address.data(), address.size) != 0) return -1;
  // The kernel may have picked the name.
  address.size = sizeof address.name;
  getsockname(number_, address.data(), &address.size);
  table_.bound.push_back(hash_of(address));
  return 0;
}

int Loopback::bind_port(std::uint16_t port) {
  for (;;) {
    const int result = bind_to(address_of_port(socket_.family, port != 0 ? port : table_.next_port++));
    if (result == 0 || port != 0 || errno != EADDRINUSE) return result;
  }
}

int Loopback::bind(const sockaddr* address, socklen_t size) {
  if (socket_.family == AF_UNSPEC) return bind_to(copy_of(address, size));
  const std::optional<Endpoint> endpoint = endpoint_of(address, size);
  if (!endpoint || address->sa_family != socket_.family) {
    errno = endpoint ? EAFNOSUPPORT : EINVAL;
    return -1;
  }
  if (bind_port(endpoint->port) != 0) return -1;
  socket_.host = endpoint->host;
  return 0;
}

void Loopback::ensure_bound() {
  LocalAddress own;
  if (socket_.family != AF_UNSPEC && getsockname(number_, own.data(), &own.size) == 0 &&
      own.size <= kPathOffset) {
    bind_port(0);
  }
}

bool Loopback::was_bound(const LocalAddress& address) const {
  return std::ranges::contains(table_.bound, hash_of(address));
}

std::optional<LocalAddress> Loopback::route(const sockaddr* address, socklen_t size) const {
  const std::optional<Endpoint> endpoint = endpoint_of(address, size);
  if (socket_.family == AF_UNSPEC || !endpoint) {
    const LocalAddress local = copy_of(address, size);
    const char* path = local.name.sun_path;
    // The kernel has the right error for these.
    const bool leads_nowhere =
        local.name.sun_family != AF_UNIX || (path[0] != '\0' && access(path, F_OK) != 0);
    return leads_nowhere || was_bound(local) ? std::optional(local) : std::nullopt;
  }
  if (!is_this_host(endpoint->host)) return std::nullopt;
  const LocalAddress four = address_of_port(AF_INET, endpoint->port);
  const LocalAddress six = address_of_port(AF_INET6, endpoint->port);
  // A port that this execution has never used may belong to another process.
  if (!was_bound(four) && !was_bound(six)) return std::nullopt;
  return IN6_IS_ADDR_V4MAPPED(&endpoint->host) && was_bound(four) ? four : six;
}

bool Loopback::is_own(const sockaddr* address, socklen_t size) const {
  const std::optional<LocalAddress> local = route(address, size);
  return local && was_bound(*local);
}

void Loopback::show(const LocalAddress& local, const in6_addr& host, sockaddr* address,
                    socklen_t* size) const {
  PortName name;
  if (local.size > kPathOffset) std::memcpy(&name, local.name.sun_path, sizeof name);
  if (socket_.family == AF_INET) {
    const sockaddr_in four{AF_INET, htons(name.port), {host.s6_addr32[3]}, {}};
    hand_over(&four, sizeof four, address, size);
  } else if (socket_.family == AF_INET6) {
    const sockaddr_in6 six{AF_INET6, htons(name.port), 0, host, 0};
    hand_over(&six, sizeof six, address, size);
  } else {
    hand_over(&local.name, local.size, address, size);
  }
}

void Loopback::show_peer(const LocalAddress& peer, sockaddr* address, socklen_t* size) const {
  show(peer, this_host(socket_.family), address, size);
}

void Loopback::show_own(const LocalAddress& own, sockaddr* address, socklen_t* size) const {
  LocalAddress peer;
  const bool connected = getpeername(number_, peer.data(), &peer.size) == 0;
  show(own, connected && is_any(socket_.host) ? this_host(socket_.family) : socket_.host, address, size);
}

}  // namespace plait
