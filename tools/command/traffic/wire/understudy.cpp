#include "traffic/wire/understudy.hpp"

namespace plait {

Understudy::Understudy(wire::Message& question, LinkState& state, wire::Player& player,
                       const recording::RuleSet& rules, wire::Index connection, wire::Nanoseconds now,
                       std::function<void(const Understudy&, bool)> after_pump)
    : Link(question, state),
      recorded_(player.transcript().connections[connection]),
      conversation_(player, rules, connection),
      connects_at_(now),
      after_pump_(std::move(after_pump)) {
  if (question.fields.at("later") && recorded_.delay >= player.manner().shortest_delay)
    connects_at_ += recorded_.delay;
  if (recorded_.error == wire::kNeverConnected) connects_at_ = wire::kNoTime;
}

wire::Nanoseconds Understudy::pump(wire::Nanoseconds now) {
  if (state().error == EALREADY) {
    if (now >= connects_at_) state().error = recorded_.error;
    if (state().error == EALREADY ? program() == Program::has_closed : state().error != 0) set_over();
    if (state().error != 0) return connects_at_;
  }
  bool heard = false;
  bool goes_on = true;
  for (int turn = 0; turn < kChunksInATurn && goes_on; ++turn) {
    const bool came = listen(now);
    heard |= came;
    goes_on = !is_over() && (speak(now) || came) && !is_over();
  }
  after_pump_(*this, heard);
  return goes_on ? now : conversation_.wakes_at();
}

bool Understudy::listen(wire::Nanoseconds now) {
  const Program sender = program();
  if (const std::string_view bytes = read(); !bytes.empty()) {
    conversation_.hear(bytes, now);
    return true;
  }
  if (sender == Program::has_closed) let_go();
  if (sender != Program::only_listens || std::exchange(has_heard_end_, true)) return false;
  conversation_.hear_end(now);
  return true;
}

bool Understudy::speak(wire::Nanoseconds now) {
  const auto [bytes, end] = conversation_.arrival(now);
  if (!bytes.empty()) {
    const std::size_t count = write(bytes);
    if (count > 0) conversation_.deliver(count);
    return count > 0;
  }
  if (end == wire::End::none || (end == wire::End::closed && std::exchange(has_said_end_, true)))
    return false;
  conversation_.deliver(0);
  end_stream(end);
  return true;
}

void Understudy::finish(wire::Nanoseconds now) {
  conversation_.hear_close(now);
  after_pump_(*this, true);
}

}  // namespace plait
