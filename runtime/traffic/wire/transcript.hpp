// All that a recording says of sockets, look-ups, clocks and entropy, indexed for replay. It does not change
// once it is finished.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "traffic/recording/reader.hpp"
#include "traffic/wire/exchange.hpp"
#include "traffic/wire/streams.hpp"

namespace plait::wire {

// The error of a connection that the program gave up waiting for.
inline constexpr int kNeverConnected = -1;
std::string name_of_error(int error);

struct Connection {
  // What connect itself fails with, or 0. With `later`, it does not wait for an answer from the network.
  [[nodiscard]] int error_at_once(bool later) const;

  Index peer = 0;
  std::string local;
  std::string opener;  // the process and its thread
  int error = 0;
  Nanoseconds delay = 0;
  Index first = kNone;  // exchange
};

// The exchanges that have the same request.
struct Twins {
  std::string_view request;
  Index list = 0;
  bool differ_in_secrets = false;
};

struct Peer {
  std::string uri;
  Index connections = 0;           // a list
  std::vector<Index> twins;        // in the order of their requests' bytes
  std::vector<Index> redacted;     // the twins whose request has a part that anything matches
  bool has_several_users = false;  // some of its twins differ in their secrets
  bool is_masked = false;          // rules apply to it
};

using Answers = std::vector<std::string>;

// What the clocks showed when the program began.
struct Start {
  Nanoseconds wall = 0;
  Nanoseconds steady = 0;
};

// A clock's stream holds Nanoseconds.
using Streams = std::map<StreamName, std::string>;

class Transcript {
 public:
  // Takes a record's bytes if it is one of its own. Throws Error for a malformed one.
  void add(recording::Record& record);
  // Tells the rules the addresses of the names that were looked up.
  void finish(recording::RuleSet& rules);

  [[nodiscard]] Index find_peer(std::string_view uri) const;
  // Lists, or kNone: of the twins that were sent in one context, and of a thread's connections to a peer.
  [[nodiscard]] Index find_in_context(Index twins_index, std::uint64_t context) const;
  [[nodiscard]] Index find_opened_by(Index peer, std::string_view opener) const;

  // The process that made the first connection, or else the first process.
  [[nodiscard]] std::string_view client() const;
  // Null if it read nothing.
  [[nodiscard]] const Streams* streams_of_client() const;

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
  std::vector<Peer> peers;
  std::vector<Connection> connections;
  std::vector<Exchange> exchanges;  // in the order in which they were sent
  std::vector<Twins> twins;
  std::vector<std::vector<Index>> lists;  // each ascending
  std::map<std::string, Answers, std::less<>> lookups;
  std::map<std::string, Streams, std::less<>> processes;
  std::vector<std::string> unrecorded;  // peers that were reached in ways that cannot be replayed
  std::optional<Start> start;
  Nanoseconds duration = 0;
  // NOLINTEND(misc-non-private-member-variables-in-classes)

 private:
  struct Draft {
    Nanoseconds opened = 0;
    std::vector<Chunk> chunks;
  };

  void add_connection(const recording::Record& record);
  void add_chunk(recording::Record& record);
  void add_readings(const recording::Record& record);
  Index connection_of(const recording::Record& record) const;
  Index list_for(std::uint64_t key);
  [[nodiscard]] Index find_list(std::uint64_t key) const;
  void link_exchanges();
  void index_conflicts(Index number);
  void index_requests();

  std::vector<Draft> drafts_;
  std::unordered_map<std::int64_t, Index> by_id_;
  std::map<std::string, Index, std::less<>> peer_by_uri_;
  std::unordered_map<std::uint64_t, Index> list_by_key_;
  std::uint64_t chunks_ = 0;
};

}  // namespace plait::wire
