// Making, naming and connecting sockets, which reach only as far as the execution's own loopback network,
// and the peers of a recording.
#pragma once

#include "model/blocking_call.hpp"
#include "model/loopback.hpp"
#include "traffic/wire/address.hpp"

namespace plait {

class Socket : public BlockingCall {
 public:
  using BlockingCall::BlockingCall;

  int open(int family, int type, int protocol);
  int bind(const sockaddr* address, socklen_t size);
  int listen(int backlog);
  int connect(const sockaddr* address, socklen_t size);
  int accept(sockaddr* address, socklen_t* size, int flags);
  int shut_down(int how);

  int own_name(sockaddr* address, socklen_t* size);
  int peer_name(sockaddr* address, socklen_t* size);
  int set_option(int level, int option, const void* value, socklen_t size);
  int get_option(int level, int option, void* value, socklen_t* size);

 protected:
  [[nodiscard]] Loopback loopback() const { return {table_, number()}; }
  // Refuses an address outside the execution.
  LocalAddress route(const sockaddr* address, socklen_t size);
  [[nodiscard]] bool is_stream() const;

 private:
  int connect_outside(WireReplay& outside, const wire::Address& peer);
  int show_recorded(const std::string& uri, sockaddr* address, socklen_t* size) const;
  [[nodiscard]] bool is_only_remembered(int level, int option) const;
};

}  // namespace plait
