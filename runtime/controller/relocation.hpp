// A token names the plain accesses that are scheduling points by their offsets in the code, which almost any
// edit moves. This finds them again.
#pragma once

#include <optional>

#include "controller/search.hpp"

namespace plait {

struct Relocation {
  std::optional<Token> token;  // with other sites, under which it takes its steps and fails as before
  bool is_stale = false;       // the program fails in that way only with sites that the token lacks
};

// For a token that has such sites, and does not fail as it is. It costs a search with the default budget.
Relocation relocate(const Token& token, const Program& program, Options options, const std::string& subject);

}  // namespace plait
