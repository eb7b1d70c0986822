// Whether an address leads to one of the program's own sockets, or outside.
#pragma once

#include "traffic/wire/address.hpp"

namespace plait::live {

// After a socket has begun to listen, or to take datagrams.
void announce(int number);

bool is_programs_own(const wire::Address& address, bool datagrams);

// For what cannot be recorded, such as a datagram. Replay lets it reach the program's own sockets alone.
bool may_reach(const sockaddr* address, socklen_t size, bool datagrams);

}  // namespace plait::live
