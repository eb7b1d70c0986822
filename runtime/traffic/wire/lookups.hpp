// Look-ups of names, with queries and answers as text. The shims for them are the same in both libraries.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace plait::wire {

struct Query {
  std::string text;
  // Asks the system.
  std::function<std::string()> ask;
  // If set, the same where that needs no network, as for an address in numbers. Elsewhere it gives nothing.
  std::function<std::optional<std::string>()> ask_locally;
};

// Each library has its own of these two. The first says whether this thread's calls are recorded or replayed.
bool stands_in();
// Nothing stands for a look-up that fails.
std::optional<std::string> answer(const Query& query);

}  // namespace plait::wire
