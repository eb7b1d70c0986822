// Name look-ups inside an execution, which a recording answers.
#include "traffic/wire/lookups.hpp"

#include "shims/shim.hpp"
#include "traffic/traffic.hpp"
#include "traffic/wire/explored/wire_replay.hpp"

namespace plait::wire {

bool stands_in() { return running != nullptr && Traffic::current() != nullptr; }

std::optional<std::string> answer(const Query& query) {
  PLAIT_ENTER();
  if (std::optional<std::string> text = query.ask_locally ? query.ask_locally() : std::nullopt) return text;
  return WireReplay::of(execution)->look_up(query.text);
}

}  // namespace plait::wire
