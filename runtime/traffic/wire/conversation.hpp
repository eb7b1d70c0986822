// The outside's end of one connection: hears what the program sends, and says what may arrive, and when.
//
// A reply is held back until all requests that may have had a part in it have been sent. A network could do
// the same, and the server would then see the recorded order. Where that cannot work, the player is told.
#pragma once

#include <deque>

#include "traffic/wire/matcher.hpp"

namespace plait::wire {

enum class Fault : std::uint8_t { none, reset, late, short_read };

class Conversation {
 public:
  // What the program may receive now.
  struct Arrival {
    std::string_view bytes;
    End end = End::none;
  };

  Conversation(Player& player, const recording::RuleSet& rules, Index connection);
  virtual ~Conversation() = default;

  void hear(std::string_view bytes, Nanoseconds now);
  // The program will send no more.
  void hear_end(Nanoseconds now);
  // Nor will it receive.
  void hear_close(Nanoseconds now);

  Arrival arrival(Nanoseconds now);
  // The program has been given so many bytes of the arrival, or its end.
  void deliver(std::size_t size);
  // When arrival() may change although nothing is heard, or kNoTime.
  [[nodiscard]] Nanoseconds wakes_at() const { return std::min(reply_at_, give_up_at_); }

  [[nodiscard]] bool holds_back() const { return holds_back_; }
  [[nodiscard]] bool is_in_request() const { return matcher_.has_rest(); }
  // Whether the server is known to have nothing more to say until it is asked.
  [[nodiscard]] bool is_at_rest() const { return is_at_rest_; }
  [[nodiscard]] const std::string& peer() const;

 protected:
  virtual Fault choose_fault(const Exchange& /*exchange*/) { return Fault::none; }

 private:
  struct Due {
    Index exchange = kNone;
    Fault fault = Fault::none;
    std::size_t piece = 0;
    std::size_t offset = 0;
  };

  void match(bool is_all, Nanoseconds now);
  void answer(Index exchange);
  bool is_due(const Due& due, const Piece& piece, Nanoseconds now);

  Player& player_;
  const Transcript& transcript_;
  Index connection_;
  Matcher matcher_;
  std::pmr::deque<Due> due_;
  End after_due_ = End::none;
  Index overtaker_ = kNone;      // the last exchange in due_ that awaits another
  Nanoseconds since_ = kNoTime;  // when the next piece came to the front
  Nanoseconds reply_at_ = kNoTime;
  Nanoseconds give_up_at_ = kNoTime;
  bool is_released_ = false;  // the next piece waits no longer
  bool holds_back_ = false;
  bool is_at_rest_ = false;
};

}  // namespace plait::wire
