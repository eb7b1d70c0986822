// A pipe or a pair of sockets, and one byte through a descriptor.
#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include "conformance.hpp"

namespace conformance {

struct Ends {
  int reader;
  int writer;
};

inline Ends make_pipe(int flags = 0) {
  int ends[2];
  CHECK(pipe2(ends, flags) == 0);
  return {ends[0], ends[1]};
}

inline Ends make_socket_pair(int type = SOCK_STREAM) {
  int ends[2];
  CHECK(socketpair(AF_UNIX, type, 0, ends) == 0);
  return {ends[0], ends[1]};
}

inline void put(int number, char byte = 'x') { CHECK(write(number, &byte, 1) == 1); }

// The byte, 0 at the end, or -1.
inline int get(int number) {
  char byte = 0;
  return read(number, &byte, 1) < 0 ? -1 : byte;
}

}  // namespace conformance
