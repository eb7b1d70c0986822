// Puts a value through the rules and the hooks: to redact it, or to bring it into the form that is compared.
#pragma once

#include <span>

#include "traffic/marks/hooks.hpp"
#include "traffic/recording/rule_set.hpp"

namespace plait::marks {

class Lens {
 public:
  explicit Lens(const recording::RuleSet& rules) : rules_(rules) {}

  [[nodiscard]] bool redacts(std::string_view uri) const;
  void redact(std::string_view uri, std::string_view root, Json& value,
              std::vector<std::string>& secrets) const;

  [[nodiscard]] std::string uri(std::string_view uri) const { return rules_.mask_bytes(uri, uri); }
  // The rules can be applied before a program has added its hooks.
  [[nodiscard]] Json through_rules(std::string_view uri, std::string_view root, Json value) const;
  [[nodiscard]] static Json through_hooks(std::string_view uri, std::string_view root, Json value);
  [[nodiscard]] Json through_both(std::string_view uri, std::string_view root, Json value) const {
    return through_hooks(uri, root, through_rules(uri, root, std::move(value)));
  }

 private:
  const recording::RuleSet& rules_;
};

}  // namespace plait::marks
