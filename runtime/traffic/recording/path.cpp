#include "traffic/recording/path.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"

namespace plait::recording {
namespace {

bool is_word(std::string_view key) {
  return !key.empty() && std::ranges::all_of(key, [](char letter) {
    return (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z') ||
           letter == '_' || letter == '-';
  });
}

// The length of the quoted string that `text` begins with.
std::size_t quoted_size(std::string_view text) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

}  // namespace

std::string path_to_member(std::string_view path, const std::string& key) {
  if (!is_word(key)) return fmt::format("{}[{}]", path, to_text(key));
  return path.empty() ? key : fmt::format("{}.{}", path, key);
}

std::string path_to_element(std::string_view path, std::size_t index) {
  return fmt::format("{}[{}]", path, index);
}

PathPattern::PathPattern(std::string_view text) {
  const auto malformed = [whole = text] {
    return Error(fmt::format("'{}' is not a path like result.items[*].price or **.time", whole));
  };
  while (!text.empty()) {
    const bool bracket = text.starts_with('[');
    if (!bracket && !steps_.empty() && !text.starts_with('.')) throw malformed();
    if (bracket || !steps_.empty()) text.remove_prefix(1);
    const bool quoted = bracket && text.starts_with('"');
    const std::string_view word = text.substr(0, quoted ? quoted_size(text) : text.find_first_of(".[] \t"));
    text.remove_prefix(word.size());
    if (word.empty() || (bracket && !text.starts_with(']')) || (quoted && !Json::accept(word)))
      throw malformed();
    if (bracket) text.remove_prefix(1);
    if (quoted) {
      steps_.push_back({Step::Kind::named, Json::parse(word).get<std::string>()});
    } else if (word == "*" || word == "**") {
      steps_.push_back({word == "*" ? Step::Kind::any : Step::Kind::any_depth, {}});
    } else if (!word.contains('*')) {
      steps_.push_back({Step::Kind::named, std::string(word)});
    } else {
      throw malformed();
    }
  }
  if (steps_.empty()) throw malformed();
}

bool PathPattern::enters(std::string_view root) const {
  return steps_.front().kind != Step::Kind::named || steps_.front().name == root;
}

void PathPattern::visit(std::string_view root, Json& value, const std::function<bool(Json&)>& found) const {
  if (!enters(root)) return;
  descend(std::span(steps_).subspan(steps_.front().kind == Step::Kind::any_depth ? 0 : 1), value, found);
}

bool PathPattern::descend(std::span<const Step> steps, Json& value, const std::function<bool(Json&)>& found) {
  if (steps.empty()) return found(value);
  const Step& step = steps.front();
  const bool deep = step.kind == Step::Kind::any_depth;
  if (deep && !descend(steps.subspan(1), value, found)) return false;
  if (!value.is_structured()) return true;
  std::size_t index = 0;
  for (auto part = value.begin(); part != value.end(); ++index) {
    const bool is_meant = step.kind != Step::Kind::named ||
                          step.name == (value.is_object() ? part.key() : std::to_string(index));
    const bool keep = !is_meant || descend(steps.subspan(deep ? 0 : 1), *part, found);
    part = keep || value.is_array() ? std::next(part) : value.erase(part);
  }
  return true;
}

}  // namespace plait::recording
