// A connection to the outside is a local socket in the program's hands, whose other end the command holds.
// Reading, writing, polling, stdio and child processes then need no shim.
#pragma once

#include <sys/epoll.h>

#include <optional>

#include "traffic/wire/address.hpp"
#include "traffic/wire/desk.hpp"

namespace plait::live {

// These work on what the kernel has, whatever the shims show.
int real_option(int number, int option);
bool is_stand_in(int number);

// Asks about the connection that `number` stands in for.
std::optional<wire::Message> ask_about(int number, std::string_view question, recording::Json fields = {},
                                       const std::vector<int>& files = {});

// As connect does, for a stream socket and an address outside the program.
int connect_outside(int number, const wire::Address& peer);

// What must be carried over from a socket that a stand-in may yet replace.
void note_epoll(int epoll, int operation, int number, const epoll_event* event);
void note_copy(int number);

// Before a send. What a marked call sends, and what comes back for it, stays out of the recording.
void note_sender(int number);

}  // namespace plait::live
