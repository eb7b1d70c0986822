// ThreadSanitizer's suppression files: lines of `type:pattern`, where * matches anything, and ^ and $ anchor.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "data/trace.hpp"

namespace plait {

class Suppressions {
 public:
  // Throws Error, naming the line, if the file cannot be read or is malformed. An empty path suppresses
  // nothing.
  explicit Suppressions(const std::string& path);

  // Whether a pattern matches a function, file or module in the stack of either access, or the global raced
  // on.
  [[nodiscard]] bool cover(const Trace& race) const;
  [[nodiscard]] bool empty() const { return rules_.empty(); }

 private:
  struct Rule {
    std::string glob;
    bool top_only;
  };

  std::vector<Rule> rules_;
};

}  // namespace plait
