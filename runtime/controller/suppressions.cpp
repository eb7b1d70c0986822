#include "controller/suppressions.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <sstream>

#include "report/symbols/names_in_race.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace plait {
namespace {

// These are valid in a file, but about reports that Plait does not make.
constexpr std::string_view kOtherTypes[] = {"thread", "mutex", "signal", "deadlock"};

std::string glob_of(std::string_view pattern) {
  const bool at_start = pattern.starts_with('^');
  const bool at_end = pattern.ends_with('$');
  std::string glob = at_start ? "" : "*";
  for (const char letter :
       pattern.substr(at_start ? 1 : 0, pattern.size() - (at_start ? 1 : 0) - (at_end ? 1 : 0))) {
    if (letter != '*') glob += '\\';
    glob += letter;
  }
  return at_end ? glob : glob + "*";
}

}  // namespace

Suppressions::Suppressions(const std::string& path) {
  if (path.empty()) return;
  const std::string text = read_file(path);
  std::istringstream lines{std::string(without_byte_order_mark(text))};
  int number = 0;
  for (std::string whole; ++number, std::getline(lines, whole);) {
    const std::string_view line = trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    const std::string_view type = trim(line.substr(0, colon));
    const std::string_view pattern = colon == std::string_view::npos ? "" : trim(line.substr(colon + 1));
    const bool is_race = type == "race" || type == "race_top" || type == "called_from_lib";
    if (pattern.empty() || (!is_race && !std::ranges::contains(kOtherTypes, type))) {
      throw Error(
          fmt::format("{}, line {}: expected a suppression such as race:function_name.", path, number));
    }
    if (is_race) rules_.push_back({glob_of(pattern), type != "race"});
  }
}

bool Suppressions::cover(const Trace& race) const {
  // A write with no hook has no stack, so any rule may be meant for it.
  if (race.evidence.empty()) return !rules_.empty();
  return std::ranges::any_of(names_in_race(race), [&](const NameInRace& name) {
    return std::ranges::any_of(rules_, [&](const Rule& rule) {
      return (name.is_top || !rule.top_only) && fnmatch(rule.glob.c_str(), name.text.c_str(), 0) == 0;
    });
  });
}

}  // namespace plait
