// A peer is known by its address, and a rule may know it by its name. Look-ups tie the two together.
#pragma once

#include "traffic/recording/rule_set.hpp"
#include "traffic/wire/answers.hpp"

namespace plait::wire {

inline void learn_addresses(recording::RuleSet& rules, std::string_view query, std::string_view answer) {
  query.remove_prefix(query.find(' ') + 1);
  for (const std::string& line : values_of(answer, "address")) {
    const std::string address = line.substr(0, line.find(' '));
    rules.add_address(query.substr(0, query.find(' ')),
                      address.contains(':') ? "[" + address + "]" : address);
  }
}

}  // namespace plait::wire
