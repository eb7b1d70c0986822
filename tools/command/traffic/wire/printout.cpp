#include "traffic/wire/printout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "traffic/wire/player.hpp"

namespace plait {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

std::vector<std::string_view> sorted_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  std::ranges::sort(lines);
  return lines;
}

}  // namespace

std::optional<std::string> compare_printouts(const std::string& stream, std::string recorded, std::string now,
                                             const recording::RuleSet& rules, bool is_cut) {
  if (rules.ignores_stream(stream)) return std::nullopt;
  if (rules.ignores(stream) || rules.redacts(stream)) {
    recorded = rules.mask_bytes(stream, recorded);
    now = rules.mask_bytes(stream, now);
  }
  std::string_view before = recorded;
  std::string_view after = now;
  for (std::size_t number = 1; !before.empty() || (!after.empty() && !is_cut); ++number) {
    const std::string_view was = take_line(before);
    const std::string_view is = take_line(after);
    if (recording::matches_redacted(was, is) || (is_cut && before.empty() && is.starts_with(was))) continue;
    const bool is_shuffled = recorded.size() == now.size() && sorted_lines(recorded) == sorted_lines(now);
    const auto [shown_now, shown_before] = wire::quoted_where_they_part(is, was);
    return fmt::format("What the program prints on {} differs in line {}{}.\n  now:      {}\n  recorded: {}",
                       stream, number, is_shuffled ? "; it has the same lines in another order" : "",
                       shown_now, shown_before);
  }
  return std::nullopt;
}

}  // namespace plait
