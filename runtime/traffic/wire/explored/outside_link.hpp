// In an execution: the far end of one connection to the recorded outside.
#pragma once

#include "execution/execution.hpp"
#include "traffic/wire/conversation.hpp"

namespace plait {

// It lives in scratch memory, and the reset closes its descriptor.
class OutsideLink final : public wire::Conversation {
 public:
  OutsideLink(Execution& execution, wire::Player& player, wire::Index connection, int end);

  // `events` is what poll says of its end. Returns whether the program may now see something new.
  bool pump(short events, Time now);
  // What the program's next read, or its question about errors, gets.
  void fail(int error);
  int take_error() { return std::exchange(error_, 0); }

  // Negative once it is closed.
  [[nodiscard]] int end() const { return end_; }
  [[nodiscard]] const wire::Connection& recorded() const { return recorded_; }

 private:
  wire::Fault choose_fault(const wire::Exchange& exchange) override;
  bool listen(short events, Time now);
  bool speak(Time now);

  Execution& execution_;
  const wire::Connection& recorded_;
  int end_;
  int error_ = 0;
  bool has_heard_end_ = false;
  bool has_said_end_ = false;
};

}  // namespace plait
