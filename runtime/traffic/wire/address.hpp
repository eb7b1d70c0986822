// A socket's address, and its name in a recording: tcp://127.0.0.1:6379, udp://[::1]:53, unix:///run/a.sock
// or unix://@abstract.
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace plait::wire {

struct Address {
  // Empty for a family other than Internet and Unix, or for too few bytes.
  static std::optional<Address> of(const sockaddr* address, socklen_t size);
  static std::optional<Address> own(int socket);
  static std::optional<Address> from_uri(std::string_view uri);
  // From a host in numbers.
  static std::optional<Address> from_host(const std::string& host, std::uint16_t port = 0);

  [[nodiscard]] const sockaddr* data() const { return reinterpret_cast<const sockaddr*>(&storage); }
  [[nodiscard]] int family() const { return storage.ss_family; }
  [[nodiscard]] std::uint16_t port() const;
  // The path of a Unix address.
  [[nodiscard]] std::string host() const;
  [[nodiscard]] std::string uri(bool datagrams = false) const;
  // As getsockname does.
  void hand_over(sockaddr* address, socklen_t* capacity) const;

  sockaddr_storage storage{};
  socklen_t size = 0;
};

}  // namespace plait::wire
