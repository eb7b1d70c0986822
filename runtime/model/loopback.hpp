// The network of one execution, which has a single host.
//
// An Internet socket is a local socket underneath, with its port in an abstract name. Real TCP would bring in
// the kernel's timers, random ports, and ports that an earlier execution or another worker still occupies.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <optional>

#include "model/descriptors.hpp"

namespace plait {

// An address as the kernel knows it.
struct LocalAddress {
  [[nodiscard]] sockaddr* data() { return reinterpret_cast<sockaddr*>(&name); }

  sockaddr_un name{};
  socklen_t size = sizeof name;
};

class Loopback {
 public:
  Loopback(Descriptors& table, int number) : table_(table), number_(number), socket_(table.find(number)) {}

  int bind(const sockaddr* address, socklen_t size);
  // Gives an Internet socket a port if it has none.
  void ensure_bound();
  // Empty if the address lies outside the execution.
  [[nodiscard]] std::optional<LocalAddress> route(const sockaddr* address, socklen_t size) const;

  // Whether a socket of this execution has had that address.
  [[nodiscard]] bool is_own(const sockaddr* address, socklen_t size) const;

  // These give the program an address in its own terms, as getsockname does.
  void show_peer(const LocalAddress& peer, sockaddr* address, socklen_t* size) const;
  void show_own(const LocalAddress& own, sockaddr* address, socklen_t* size) const;

 private:
  int bind_port(std::uint16_t port);
  int bind_to(LocalAddress address);
  [[nodiscard]] bool was_bound(const LocalAddress& address) const;
  void show(const LocalAddress& local, const in6_addr& host, sockaddr* address, socklen_t* size) const;

  Descriptors& table_;
  int number_;
  OpenFile& socket_;
};

}  // namespace plait
