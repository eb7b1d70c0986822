// Paths into a value, such as result.items[3].price, and patterns of them.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/recording/json.hpp"

namespace plait::recording {

std::string path_to_member(std::string_view path, const std::string& key);
std::string path_to_element(std::string_view path, std::size_t index);

// A path in which `*` or `[*]` is any one step, and `**` any number of steps.
class PathPattern {
 public:
  // Throws Error.
  explicit PathPattern(std::string_view text);

  // `root` is the first step of every path into `value`. A member for which `found` returns false is erased.
  void visit(std::string_view root, Json& value, const std::function<bool(Json&)>& found) const;
  // Whether a path that begins with `root` can match.
  [[nodiscard]] bool enters(std::string_view root) const;

 private:
  struct Step {
    enum class Kind : unsigned char { named, any, any_depth } kind;
    std::string name;  // a key, or an index in decimal
  };

  static bool descend(std::span<const Step> steps, Json& value, const std::function<bool(Json&)>& found);

  std::vector<Step> steps_;
};

}  // namespace plait::recording
