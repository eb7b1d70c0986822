// Local sockets, and TCP and UDP over the loopback address.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/un.h>

#include <cstring>
#include <string>
#include <thread>

#include "ends.hpp"

using namespace conformance;

namespace {

struct Address {
  sockaddr* data() { return reinterpret_cast<sockaddr*>(&name); }
  bool operator==(const Address& other) const {
    return size == other.size && std::memcmp(&name, &other.name, size) == 0;
  }

  sockaddr_in name{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof name;
};

Address name_of(int number) {
  Address address;
  CHECK(getsockname(number, address.data(), &address.size) == 0);
  return address;
}

int bound_socket(int type) {
  const int number = socket(AF_INET, type, 0);
  Address any_port;
  CHECK(bind(number, any_port.data(), any_port.size) == 0);
  return number;
}

int connected_to(Address address) {
  const int number = socket(AF_INET, SOCK_STREAM, 0);
  return connect(number, address.data(), address.size) == 0 ? number : -1;
}

}  // namespace

CONFORMS(a_socket_pair_peeks_waits_for_all_and_shuts_down) {
  const Ends ends = make_socket_pair();
  char bytes[3] = {};
  CHECK_ERRNO(recv(ends.reader, bytes, 1, MSG_DONTWAIT), EAGAIN);
  const std::jthread writer([&] {
    put(ends.writer, 'a');
    put(ends.writer, 'b');
    CHECK(shutdown(ends.writer, SHUT_WR) == 0);
    CHECK_ERRNO(send(ends.writer, "c", 1, MSG_NOSIGNAL), EPIPE);
  });
  CHECK(recv(ends.reader, bytes, 1, MSG_PEEK) == 1);
  CHECK(recv(ends.reader, bytes, 2, MSG_WAITALL) == 2 && std::string(bytes) == "ab");
  CHECK(get(ends.reader) == 0);
}

CONFORMS(a_receive_timeout_gives_eagain) {
  const Ends ends = make_socket_pair();
  const timeval limit{0, 10'000};
  CHECK(setsockopt(ends.reader, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
  CHECK_ERRNO(get(ends.reader), EAGAIN);
}

CONFORMS(a_datagram_keeps_its_bounds) {
  const Ends ends = make_socket_pair(SOCK_DGRAM);
  const std::jthread sender([&] { CHECK(send(ends.writer, "abc", 3, 0) == 3); });
  char bytes[2];
  iovec part{bytes, sizeof bytes};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  CHECK(recvmsg(ends.reader, &message, 0) == 2 && message.msg_flags == MSG_TRUNC);
}

CONFORMS(a_local_listener_accepts) {
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  sockaddr_un name{AF_UNIX, {}};
  auto* address = reinterpret_cast<sockaddr*>(&name);
  socklen_t size = sizeof name;
  CHECK(bind(listener, address, sizeof name.sun_family) == 0 && listen(listener, 0) == 0);
  CHECK(getsockname(listener, address, &size) == 0);
  const auto client = [&] {
    const int number = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK(connect(number, address, size) == 0);
    put(number);
  };
  // The second has to wait for room in the backlog.
  const std::jthread first(client);
  const std::jthread second(client);
  for (int i = 0; i < 2; ++i) CHECK(get(accept(listener, nullptr, nullptr)) == 'x');
}

CONFORMS(tcp_connects_names_both_ends_and_echoes) {
  const int listener = bound_socket(SOCK_STREAM);
  CHECK(name_of(listener).name.sin_port != 0 && listen(listener, 1) == 0);
  Address peer;
  std::thread server([&] {
    const int connection = accept(listener, peer.data(), &peer.size);
    CHECK(name_of(connection) == name_of(listener));
    put(connection, static_cast<char>(get(connection) + 1));
    close(connection);
  });
  const int client = connected_to(name_of(listener));
  int on = 1;
  socklen_t size = sizeof on;
  CHECK(setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, size) == 0);
  CHECK(getsockopt(client, IPPROTO_TCP, TCP_NODELAY, &on, &size) == 0 && on == 1);
  put(client, 'a');
  CHECK(get(client) == 'b');
  CHECK(get(client) == 0);
  server.join();
  CHECK(peer == name_of(client));
  // The first write after the other end has closed still succeeds.
  put(client);
}

CONFORMS(tcp_reports_a_port_in_use_and_one_without_a_listener) {
  const int holder = bound_socket(SOCK_STREAM | SOCK_NONBLOCK);
  Address address = name_of(holder);
  CHECK_ERRNO(bind(socket(AF_INET, SOCK_STREAM, 0), address.data(), address.size), EADDRINUSE);
  CHECK_ERRNO(connected_to(address), ECONNREFUSED);
  CHECK_ERRNO(accept(holder, nullptr, nullptr), EINVAL);
  CHECK(listen(holder, 1) == 0);
  CHECK_ERRNO(accept(holder, nullptr, nullptr), EAGAIN);
}

CONFORMS(udp_tells_who_sent) {
  const int receiver = bound_socket(SOCK_DGRAM);
  const int sender = socket(AF_INET, SOCK_DGRAM, 0);
  Address target = name_of(receiver);
  const std::jthread thread([&] { CHECK(sendto(sender, "ab", 2, 0, target.data(), target.size) == 2); });
  Address from;
  char bytes[8];
  CHECK(recvfrom(receiver, bytes, sizeof bytes, 0, from.data(), &from.size) == 2);
  CHECK(from.name.sin_port == name_of(sender).name.sin_port);
}

REPEATS(ports_are_the_same_in_every_execution) { show(name_of(bound_socket(SOCK_STREAM)).name.sin_port); }

// The socket is a local one underneath, so no packet could leave even if the call went through.
REFUSED(a_port_that_the_execution_never_bound_is_outside, "connect") {
  Address unused = name_of(bound_socket(SOCK_STREAM));
  unused.name.sin_port ^= 1;
  connected_to(unused);
}
