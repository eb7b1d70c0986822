// Making, naming and connecting sockets, which reach only as far as the execution's own loopback network.
#pragma once

#include "model/blocking_call.hpp"
#include "model/loopback.hpp"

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

 private:
  [[nodiscard]] bool is_only_remembered(int level, int option) const;
};

}  // namespace plait
