// Making, naming and connecting sockets.
#include <netinet/in.h>

#include <cstring>

#include "traffic/wire/interpose.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/routes.hpp"
#include "traffic/wire/live/stand_in.hpp"
#include "traffic/wire/seal.hpp"

namespace plait::live {
namespace {

// 0 once it is connected.
int state_of(int stand_in) {
  const std::optional<wire::Message> answer = ask_about(stand_in, "state");
  return answer ? answer->fields.value("error", 0) : 0;
}

int show_name(int stand_in, const char* which, sockaddr* address, socklen_t* size) {
  const std::optional<wire::Message> answer = ask_about(stand_in, "state");
  const std::optional<wire::Address> name =
      answer ? wire::Address::from_uri(answer->fields.value(which, "")) : std::nullopt;
  if (!name) return fail_with(ENOTCONN);
  name->hand_over(address, size);
  return 0;
}

// Other options belong to the socket that the program made, which the command keeps.
bool belongs_to_stand_in(int level, int option) {
  return level == SOL_SOCKET && (option == SO_RCVTIMEO || option == SO_SNDTIMEO || option == SO_ERROR ||
                                 option == SO_RCVLOWAT || option == SO_TYPE);
}

template <class Call>
int on_owner_of_option(int number, int level, int option, Call call) {
  if (belongs_to_stand_in(level, option) || !is_stand_in(number)) return call(number);
  const std::optional<wire::Message> answer = ask_about(number, "socket");
  if (answer && !answer->files.empty()) return call(answer->files.front().number());
  // The connection has been reset.
  return level == SOL_SOCKET ? call(number) : 0;
}

}  // namespace

PLAIT_INTERPOSE(int, socket, int family, int type, int protocol) {
  return is_replaying() ? wire::seal::socket(family, type, protocol)
                        : PLAIT_NEXT(socket)(family, type, protocol);
}

PLAIT_INTERPOSE(int, bind, int number, const sockaddr* address, socklen_t size) {
  PLAIT_NEXT_UNLESS_ON(bind, number, address, size);
  const int result = PLAIT_NEXT(bind)(number, address, size);
  if (result == 0 && real_option(number, SO_TYPE) == SOCK_DGRAM) announce(number);
  return result;
}

PLAIT_INTERPOSE(int, listen, int number, int backlog) {
  const int result = PLAIT_NEXT(listen)(number, backlog);
  if (result == 0) announce(number);
  return result;
}

PLAIT_INTERPOSE(int, connect, int number, const sockaddr* address, socklen_t size) {
  const int type = is_on() ? real_option(number, SO_TYPE) : -1;
  const auto for_real = [&] {
    return is_replaying() ? wire::seal::connect(number, address, size)
                          : PLAIT_NEXT(connect)(number, address, size);
  };
  if (type < 0 || address == nullptr || (size >= sizeof(sa_family_t) && address->sa_family == AF_UNSPEC))
    return for_real();
  if (is_stand_in(number)) {
    const int error = state_of(number);
    return fail_with(error != 0 ? error : EISCONN);
  }
  const std::optional<wire::Address> peer = wire::Address::of(address, size);
  if (type != SOCK_STREAM || !peer)
    return may_reach(address, size, type != SOCK_STREAM) ? for_real() : fail_with(ENETUNREACH);
  return is_programs_own(*peer, false) ? for_real() : connect_outside(number, *peer);
}

PLAIT_INTERPOSE(int, getsockname, int number, sockaddr* address, socklen_t* size) {
  return is_stand_in(number) ? show_name(number, "local", address, size)
                             : PLAIT_NEXT(getsockname)(number, address, size);
}

PLAIT_INTERPOSE(int, getpeername, int number, sockaddr* address, socklen_t* size) {
  return is_stand_in(number) ? show_name(number, "peer", address, size)
                             : PLAIT_NEXT(getpeername)(number, address, size);
}

PLAIT_INTERPOSE(int, setsockopt, int number, int level, int option, const void* value, socklen_t size) {
  return on_owner_of_option(number, level, option, [&](int owner) {
    return PLAIT_NEXT(setsockopt)(owner, level, option, value, size);
  });
}

PLAIT_INTERPOSE(int, getsockopt, int number, int level, int option, void* value, socklen_t* size) {
  const int result = on_owner_of_option(number, level, option, [&](int owner) {
    return PLAIT_NEXT(getsockopt)(owner, level, option, value, size);
  });
  // A reset is how a stand-in learns that it could not connect.
  if (result == 0 && level == SOL_SOCKET && option == SO_ERROR && *size == sizeof(int) &&
      *static_cast<int*>(value) == ECONNRESET && is_stand_in(number)) {
    if (const int error = state_of(number); error != 0) std::memcpy(value, &error, sizeof error);
  }
  return result;
}

PLAIT_INTERPOSE(int, epoll_ctl, int epoll, int operation, int number, epoll_event* event) {
  const int result = PLAIT_NEXT(epoll_ctl)(epoll, operation, number, event);
  if (result == 0) note_epoll(epoll, operation, number, event);
  return result;
}

PLAIT_INTERPOSE(int, dup, int number) {
  note_copy(number);
  return PLAIT_NEXT(dup)(number);
}

PLAIT_INTERPOSE(int, dup2, int number, int copy) {
  note_copy(number);
  return PLAIT_NEXT(dup2)(number, copy);
}

PLAIT_INTERPOSE(int, dup3, int number, int copy, int flags) {
  note_copy(number);
  return PLAIT_NEXT(dup3)(number, copy, flags);
}

PLAIT_INTERPOSE(int, fcntl, int number, int command, std::uintptr_t argument) {
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) note_copy(number);
  return PLAIT_NEXT(fcntl)(number, command, argument);
}

PLAIT_INTERPOSE(int, fcntl64, int number, int command, std::uintptr_t argument) {
  return plait_interposed_fcntl(number, command, argument);
}

}  // namespace plait::live
