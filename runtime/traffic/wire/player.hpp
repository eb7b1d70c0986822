// Plays the outside's part in one run, on real threads or in an execution. It does no input or output.
#pragma once

#include <limits>
#include <memory_resource>
#include <string>
#include <vector>

#include "traffic/wire/transcript.hpp"

namespace plait::wire {

inline constexpr Nanoseconds kNoTime = std::numeric_limits<Nanoseconds>::max();

// Where a run parts from the recording.
struct Trouble {
  enum class Kind : std::uint8_t {
    unmatched,  // the recording has no answer
    conflict,   // its answer is for another order of requests, and the order is known to matter
    swap,       // the same on one connection, but the order may not matter
    doubt,      // otherwise, its answer is for another order or context, which may not matter
  };

  Kind kind;
  std::pmr::string text;
};

class Player {
 public:
  struct Manner {
    // Whether a connection keeps to the recorded one that it is like, where others have the same request.
    // It always does if they had other secrets.
    bool keeps_to_connections = false;
    Nanoseconds shortest_delay = 0;  // that is acted out
    Nanoseconds patience = 0;        // with a request that is unfinished, or has yet to be sent
  };

  Player(const Transcript& transcript, Manner manner, std::pmr::memory_resource& memory);

  [[nodiscard]] const Transcript& transcript() const { return transcript_; }
  [[nodiscard]] const Manner& manner() const { return manner_; }
  [[nodiscard]] std::pmr::memory_resource& memory() const { return memory_; }

  // The recorded connection that this one stands for. With kNone there is trouble.
  Index connect(std::string_view peer, std::string_view opener);
  // Lets the program make a connection, or a request that changes nothing, once more.
  void allow_again(Index connection, Index exchange);
  // Null if it was never recorded.
  const std::string* look_up(std::string_view query);
  void miss_lookup(std::string_view query);

  [[nodiscard]] bool is_used(Index exchange) const { return used_[exchange]; }
  void use(Index exchange) { used_[exchange] = true; }
  // Of a list of exchanges, which may be kNone.
  Index first_unused(Index list);
  // A twin that may be made again, or kNone.
  Index repeatable(Index twins) const;
  // An exchange that has yet to be made, and may have had a part in this piece of the reply.
  Index awaited_by(Index exchange, const Piece& piece);

  void miss_request(Index peer, std::string_view sent, Index expected);
  void note_reordering(Index exchange, Index overtaken);
  void note_other_context(Index exchange);
  // Holding replies back is of no use once the run has left the recorded order.
  [[nodiscard]] bool is_worth_waiting() const { return waits_in_vain_ < kMostWaitsInVain; }
  void note_wait_in_vain() { ++waits_in_vain_; }

  // The caller deals with them, and clears them.
  std::pmr::vector<Trouble>& troubles() { return troubles_; }
  // The recorded calls that this run has not made.
  [[nodiscard]] std::vector<std::string> unmade() const;

 private:
  static constexpr int kMostWaitsInVain = 3;

  Index first_not_in(const std::pmr::vector<bool>& used, Index list);
  void add_trouble(Trouble::Kind kind, std::string_view text);
  [[nodiscard]] const std::string& peer_of(Index exchange) const;

  const Transcript& transcript_;
  Manner manner_;
  std::pmr::memory_resource& memory_;
  std::pmr::vector<bool> used_;
  std::pmr::vector<bool> connected_;
  std::pmr::vector<Index> cursors_;  // for each list: all before it are used
  std::pmr::vector<Index> spare_connections_;
  std::pmr::vector<Index> spare_exchanges_;
  std::pmr::map<const Answers*, std::size_t> lookups_;
  std::pmr::vector<Trouble> troubles_;
  std::pmr::vector<Index> missed_;  // exchanges that were shown beside a request
  int waits_in_vain_ = 0;
  bool has_swapped_ = false;
  bool has_doubted_ = false;
};

// Bytes in quotes, on one line and cut short.
std::string in_quotes(std::string_view bytes);
// The same for two, which if they are long are shown from a little before where they part.
std::pair<std::string, std::string> quoted_where_they_part(std::string_view one, std::string_view other);

}  // namespace plait::wire
