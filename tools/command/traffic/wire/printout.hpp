// Compares what a program prints with what it printed when it was recorded.
#pragma once

#include <optional>
#include <string>

#include "traffic/recording/rule_set.hpp"

namespace plait {

// Where they differ, if they do. With `is_cut`, the recorded text is only a beginning.
std::optional<std::string> compare_printouts(const std::string& stream, std::string recorded, std::string now,
                                             const recording::RuleSet& rules, bool is_cut);

}  // namespace plait
