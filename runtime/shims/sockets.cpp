// Sockets, apart from what they carry.
#include "model/socket.hpp"
#include "shims/shim.hpp"

namespace plait {

PLAIT_SHIM(int, socket, int family, int type, int protocol) {
  PLAIT_ENTER_OR_FORWARD(socket, family, type, protocol);
  return Socket(execution, "socket", -1).open(family, type, protocol);
}

PLAIT_SHIM(int, bind, int number, const sockaddr* address, socklen_t size) {
  PLAIT_ENTER_OR_FORWARD(bind, number, address, size);
  return Socket(execution, "bind", number).bind(address, size);
}

PLAIT_SHIM(int, listen, int number, int backlog) {
  PLAIT_ENTER_OR_FORWARD(listen, number, backlog);
  return Socket(execution, "listen", number).listen(backlog);
}

PLAIT_SHIM(int, connect, int number, const sockaddr* address, socklen_t size) {
  PLAIT_ENTER_OR_FORWARD(connect, number, address, size);
  return Socket(execution, "connect", number).connect(address, size);
}

PLAIT_SHIM(int, accept4, int number, sockaddr* address, socklen_t* size, int flags) {
  PLAIT_ENTER_OR_FORWARD(accept4, number, address, size, flags);
  return Socket(execution, "accept", number).accept(address, size, flags);
}

PLAIT_SHIM(int, accept, int number, sockaddr* address, socklen_t* size) {
  return plait_shim_accept4(number, address, size, 0);
}

PLAIT_SHIM(int, shutdown, int number, int how) {
  PLAIT_ENTER_OR_FORWARD(shutdown, number, how);
  return Socket(execution, "shutdown", number).shut_down(how);
}

PLAIT_SHIM(int, getsockname, int number, sockaddr* address, socklen_t* size) {
  PLAIT_ENTER_OR_FORWARD(getsockname, number, address, size);
  return Socket(execution, "getsockname", number).own_name(address, size);
}

PLAIT_SHIM(int, getpeername, int number, sockaddr* address, socklen_t* size) {
  PLAIT_ENTER_OR_FORWARD(getpeername, number, address, size);
  return Socket(execution, "getpeername", number).peer_name(address, size);
}

PLAIT_SHIM(int, setsockopt, int number, int level, int option, const void* value, socklen_t size) {
  PLAIT_ENTER_OR_FORWARD(setsockopt, number, level, option, value, size);
  return Socket(execution, "setsockopt", number).set_option(level, option, value, size);
}

PLAIT_SHIM(int, getsockopt, int number, int level, int option, void* value, socklen_t* size) {
  PLAIT_ENTER_OR_FORWARD(getsockopt, number, level, option, value, size);
  return Socket(execution, "getsockopt", number).get_option(level, option, value, size);
}

}  // namespace plait
