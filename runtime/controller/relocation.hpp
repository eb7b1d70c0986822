// A token names the plain accesses that are scheduling points by their offsets in the code, which almost any
// edit moves. This finds them again, among those that its own schedule shows to be unordered.
#pragma once

#include <optional>

#include "controller/investigation.hpp"
#include "corpus/token.hpp"

namespace plait {

// The token with other sites, under which it takes its steps and ends in its kind of failure.
std::optional<Token> relocate(const Token& token, const Case& subject);

}  // namespace plait
