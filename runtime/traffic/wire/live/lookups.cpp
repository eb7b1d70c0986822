#include "traffic/wire/lookups.hpp"

#include "traffic/wire/live/questions.hpp"

namespace plait::wire {

bool stands_in() {
  return live::is_replaying() ||
         (live::is_recording() && live::thread_flags.marked == 0 && live::thread_flags.unobserved == 0);
}

std::optional<std::string> answer(const Query& query) {
  const live::Unobserved inside_the_resolver;
  // What needs no network is the same in every run.
  if (std::optional<std::string> text = query.ask_locally ? query.ask_locally() : std::nullopt) return text;
  if (live::is_recording()) {
    std::string text = query.ask();
    live::ask("lookup", {{"query", query.text}, {"answer", text}});
    return text;
  }
  const std::optional<Message> reply = live::ask("lookup", {{"query", query.text}});
  if (!reply || !reply->fields.contains("answer")) return std::nullopt;
  return reply->fields["answer"].get<std::string>();
}

}  // namespace plait::wire
