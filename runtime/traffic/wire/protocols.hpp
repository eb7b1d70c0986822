// The little that Plait knows of protocols: where a message ends, and which requests cannot change each
// other's replies. Whatever it does not recognise may change anything.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace plait::wire {

enum class Effect : std::uint8_t {
  unknown,
  none,     // PING
  session,  // SELECT: on later requests of its connection alone
  read,     // of its keys
  write,    // of its keys
  scan,     // may read any key
};

struct Meaning {
  Effect effect = Effect::unknown;
  std::vector<std::string_view> keys;
};

// Each gives the size of the message that `bytes` begin with, or 0 if that is no whole message.
using Framing = std::size_t (*)(std::string_view bytes);
std::size_t line_size(std::string_view bytes);
std::size_t redis_reply_size(std::string_view bytes);
// Also 0 for a command after which replies no longer come one for each.
std::size_t redis_command_size(std::string_view bytes);

bool is_one_http_request(std::string_view bytes);

// Of one whole request: a Redis command, a line of words in the same vocabulary, or an HTTP request.
Meaning meaning_of(std::string_view request);

}  // namespace plait::wire
