// In replay: plays the peer's part on one connection.
#pragma once

#include "traffic/wire/conversation.hpp"
#include "traffic/wire/link.hpp"

namespace plait {

class Understudy : public Link {
 public:
  // `after_pump` is told whether the program has sent something.
  Understudy(wire::Message& question, LinkState& state, wire::Player& player, const recording::RuleSet& rules,
             wire::Index connection, wire::Nanoseconds now,
             std::function<void(const Understudy&, bool heard)> after_pump);

  wire::Nanoseconds pump(wire::Nanoseconds now) override;
  void finish(wire::Nanoseconds now) override;
  [[nodiscard]] bool has_backlog() const override {
    return state().error == 0 && program() == Program::has_closed;
  }
  [[nodiscard]] bool holds_back() const { return conversation_.holds_back(); }

 private:
  bool listen(wire::Nanoseconds now);
  bool speak(wire::Nanoseconds now);

  const wire::Connection& recorded_;
  wire::Conversation conversation_;
  wire::Nanoseconds connects_at_;
  std::function<void(const Understudy&, bool)> after_pump_;
  bool has_heard_end_ = false;
  bool has_said_end_ = false;
};

}  // namespace plait
