// Has the kernel refuse the calls that could reach the outside, unless Plait itself makes them. That also
// stops what no shim sees: static programs, the C library's own sockets, and direct system calls.
#pragma once

#include <sys/socket.h>

namespace plait::wire::seal {

// For this thread, and all threads and processes that it starts. Throws Error.
void close_off();

// These pass the seal, and work the same without one.
int connect(int socket, const sockaddr* address, socklen_t size);
int socket(int family, int type, int protocol);

}  // namespace plait::wire::seal
