// Finds the recorded requests in what a program sends on one connection, however it splits them.
#pragma once

#include "traffic/wire/player.hpp"

namespace plait::wire {

class Matcher {
 public:
  Matcher(Player& player, const recording::RuleSet& rules, Index connection);

  void hear(std::string_view bytes);
  // The exchange that what was heard begins with, which is then taken off. It is kNone while more must be
  // heard. With `is_all`, no more is waited for.
  Index take(bool is_all);
  // The recorded exchange in which the program ends its sending here, if there is one.
  Index take_end();
  // Goes on from an exchange that the caller has made without a request.
  void follow(Index exchange);

  [[nodiscard]] bool has_rest() const { return taken_ < heard_.size(); }
  // Whether no recorded request can come of the rest.
  [[nodiscard]] bool is_lost() const { return has_rest() && awaited_ == kNone && !may_change_; }
  // How long the request that seems to be under way took in the recording.
  [[nodiscard]] Nanoseconds time_to_finish() const;
  // Tells the player that the rest matches nothing, and drops it.
  void give_up();

 private:
  [[nodiscard]] std::string_view rest() const { return std::string_view(heard_).substr(taken_); }
  [[nodiscard]] const Exchange* expected() const;
  void mask();
  bool still_awaits();
  Index take(Index twins, std::size_t size);
  Index in_this_context(Index twins);
  bool is_available(Index twins);
  Index longest_whole();
  Index shortest_unfinished();
  Index redacted_match();

  Player& player_;
  const Transcript& transcript_;
  const recording::RuleSet& rules_;
  Index peer_;
  Index next_;  // the exchange that came next in the recording
  Context context_;
  std::pmr::string heard_;   // masked
  std::pmr::string raw_;     // what the end of that was made from, if rules apply
  std::size_t settled_ = 0;  // the part of heard_ that raw_ has no part in
  std::size_t taken_ = 0;
  Index awaited_ = kNone;    // twins that the rest is the beginning of,
  std::size_t agreed_ = 0;   // as far as has been compared
  bool may_change_ = false;  // more bytes may yet make a rule or a redacted request match
};

}  // namespace plait::wire
