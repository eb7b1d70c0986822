// A recorded connection as requests, each with what came back for it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/recording/rule_set.hpp"
#include "traffic/wire/protocols.hpp"

namespace plait::wire {

using Nanoseconds = std::int64_t;
using Index = std::uint32_t;
inline constexpr Index kNone = ~Index{0};
inline constexpr Nanoseconds kMillisecond = 1'000'000;
inline constexpr Nanoseconds kSecond = 1000 * kMillisecond;

// Stands as the request when a program says that it will send no more, and listens on.
inline constexpr std::string_view kEndOfSending = "<the end of its sending>";

enum class End : std::uint8_t { none, closed, reset };

// What one `send` or `receive` record says.
struct Chunk {
  bool is_sent = false;
  End end = End::none;
  std::uint64_t order = 0;  // among all chunks of the recording
  Nanoseconds time = 0;
  std::string bytes;
  std::int64_t secret = 0;  // tells apart those that were taken out of it
};

// A part of a reply that arrived at once.
struct Piece {
  std::string bytes;
  End end = End::none;
  std::uint64_t order = 0;
  Nanoseconds delay = 0;  // after the request, or after what arrived before it
  Index horizon = 0;      // the exchanges before this one may have had a part in it
};

struct Exchange {
  std::string request;  // masked by the rules; empty for a greeting
  std::vector<Piece> reply;
  Index connection = 0;
  Index next = kNone;       // on that connection
  Index twins = kNone;      // the exchanges with this very request
  std::uint64_t order = 0;  // of the chunk that completed the request
  Nanoseconds took = 0;     // to send
  Effect effect = Effect::unknown;
  std::vector<std::uint64_t> keys;
  std::uint64_t digest = 0;      // of the request and the reply
  std::uint64_t secrets = 0;     // equal for requests with the same ones
  bool is_optional = false;      // a replay that leaves it out does not differ
  std::vector<Index> conflicts;  // lists of the exchanges that it does not commute with

  [[nodiscard]] bool ends_connection() const { return !reply.empty() && reply.back().end != End::none; }
};

// What has happened on a connection so far, as far as a later reply can depend on it.
struct Context {
  void add(const Exchange& exchange);

  std::uint64_t history = 1;  // everything
  std::uint64_t session = 2;  // all but the requests that are known to leave the connection as it was
  bool is_plain = true;       // no unknown request has been sent
};

// Takes the chunks of one connection apart.
std::vector<Exchange> split_into_exchanges(std::vector<Chunk> chunks, Nanoseconds opened,
                                           std::string_view peer, const recording::RuleSet& rules);

}  // namespace plait::wire
