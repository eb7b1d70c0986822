#include "traffic/wire/address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace plait::wire {
namespace {

constexpr socklen_t kPathOffset = offsetof(sockaddr_un, sun_path);
constexpr std::string_view kUnix = "unix://";

template <class Kind>
const Kind& as(const Address& address) {
  return reinterpret_cast<const Kind&>(address.storage);
}

template <class Kind>
std::optional<Address> wrap(const Kind& address, socklen_t size = sizeof(Kind)) {
  return Address::of(reinterpret_cast<const sockaddr*>(&address), size);
}

}  // namespace

std::optional<Address> Address::of(const sockaddr* address, socklen_t size) {
  if (address == nullptr || size < kPathOffset || size > sizeof(sockaddr_storage)) return std::nullopt;
  const int family = address->sa_family;
  const bool is_whole = (family == AF_UNIX && size <= sizeof(sockaddr_un)) ||
                        (family == AF_INET && size >= sizeof(sockaddr_in)) ||
                        (family == AF_INET6 && size >= offsetof(sockaddr_in6, sin6_scope_id));
  if (!is_whole) return std::nullopt;
  Address copy{{}, size};
  std::memcpy(&copy.storage, address, size);
  return copy;
}

std::optional<Address> Address::own(int socket) {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  return syscall(SYS_getsockname, socket, &storage, &size) == 0 ? wrap(storage, size) : std::nullopt;
}

std::optional<Address> Address::from_host(const std::string& host, std::uint16_t port) {
  if (sockaddr_in four{AF_INET, htons(port)}; inet_pton(AF_INET, host.c_str(), &four.sin_addr) == 1)
    return wrap(four);
  if (sockaddr_in6 six{AF_INET6, htons(port)}; inet_pton(AF_INET6, host.c_str(), &six.sin6_addr) == 1)
    return wrap(six);
  return std::nullopt;
}

std::optional<Address> Address::from_uri(std::string_view uri) {
  if (uri.starts_with(kUnix)) {
    const std::string_view path = uri.substr(kUnix.size());
    sockaddr_un local{AF_UNIX};
    const std::size_t size = path.copy(local.sun_path, sizeof local.sun_path);
    if (path.starts_with('@')) local.sun_path[0] = '\0';
    const bool ends_in_zero = size > 0 && size < sizeof local.sun_path && !path.starts_with('@');
    return wrap(local, kPathOffset + size + (ends_in_zero ? 1 : 0));
  }
  const std::size_t scheme = uri.find("://");
  const std::size_t colon = uri.rfind(':');
  std::uint16_t port = 0;
  if (scheme == uri.npos || colon == scheme ||
      std::from_chars(uri.data() + colon + 1, uri.end(), port).ec != std::errc())
    return std::nullopt;
  std::string host(uri.substr(scheme + 3, colon - scheme - 3));
  std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
  return from_host(host, port);
}

std::uint16_t Address::port() const {
  return family() == AF_UNIX ? 0 : ntohs(as<sockaddr_in>(*this).sin_port);
}

std::string Address::host() const {
  if (family() == AF_UNIX) {
    const std::string_view path(as<sockaddr_un>(*this).sun_path, size - kPathOffset);
    return path.starts_with('\0') ? "@" + std::string(path.substr(1))
                                  : std::string(path.substr(0, path.find('\0')));
  }
  char text[INET6_ADDRSTRLEN] = {};
  const void* bytes = &as<sockaddr_in6>(*this).sin6_addr;
  if (family() == AF_INET) bytes = &as<sockaddr_in>(*this).sin_addr;
  inet_ntop(family(), bytes, text, sizeof text);
  return text;
}

std::string Address::uri(bool datagrams) const {
  if (family() == AF_UNIX) return std::string(kUnix) + host();
  return fmt::format("{}://{}:{}", datagrams ? "udp" : "tcp",
                     family() == AF_INET ? host() : "[" + host() + "]", port());
}

void Address::hand_over(sockaddr* address, socklen_t* capacity) const {
  if (address == nullptr || capacity == nullptr) return;
  std::memcpy(address, &storage, std::min(size, *capacity));
  *capacity = size;
}

}  // namespace plait::wire
