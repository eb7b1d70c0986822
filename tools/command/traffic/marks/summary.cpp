#include "traffic/marks/summary.hpp"

#include <fmt/core.h>

#include "report/story/quantities.hpp"
#include "support/files.hpp"
#include "traffic/marks/findings.hpp"
#include "traffic/recording/comparison.hpp"

namespace plait::marks {

std::string count_entries(std::size_t count) { return grouped(count) + (count == 1 ? " entry" : " entries"); }
std::string count_classes(std::size_t count) { return grouped(count) + (count == 1 ? " class" : " classes"); }

std::string describe(const Place& place) {
  const std::string where = file_and_line(place);
  return where.empty() ? place.function : fmt::format("{} ({})", place.function, where);
}

std::string describe(const Suspect& suspect) {
  if (suspect.in_group == 0) return describe(suspect.place);
  return fmt::format("{}, run by {} of these and by {} that did not fail", describe(suspect.place),
                     grouped(suspect.in_group), grouped(suspect.in_sound));
}

std::string describe_rest(const std::vector<Group>& groups, std::size_t shown) {
  if (groups.size() <= shown) return "";
  std::size_t entries = 0;
  for (const Group& group : std::span(groups).subspan(shown)) entries += group.size();
  return fmt::format("\nNot shown: {} in {}.\n", count_entries(entries),
                     count_classes(groups.size() - shown));
}

std::vector<Group> group_failures(const Entries& entries, const Fates& fates) {
  std::vector<Group> groups = group_entries(entries.size(), [&](std::uint32_t entry) {
    return fates[entry].differs() ? std::optional(std::pair(entries.uri_number(entry), fates[entry].shape))
                                  : std::nullopt;
  });
  // Those that were never reached are most often the consequence of another.
  std::ranges::stable_partition(
      groups, [&](const Group& group) { return fates[group.front()].state != Fate::State::not_replayed; });
  return groups;
}

std::string describe_failures(const Entries& entries, const Fates& fates, const Group& group,
                              std::string_view about) {
  const std::uint32_t first = group.front();
  return fmt::format("\n{} of {}: {}\n{}{}", count_entries(group.size()), entries.uri(first),
                     fates.shape(fates[first]), indented(about, 2),
                     describe_example(entries, first, fates.differences(first)));
}

std::string describe_example(const Entries& entries, std::uint32_t entry, std::string_view differences) {
  return fmt::format("  For example {}\n{}", describe_entry(entry, entries.catalog().entry(entry)),
                     indented(differences, 4));
}

std::string describe_strays(const Fates& fates) {
  const std::vector<Stray>& strays = fates.strays();
  std::string text;
  for (const Stray& stray : std::span(strays).first(std::min(strays.size(), kMostGroupsShown))) {
    text += fmt::format("\n{} outside the recorded entries: {}\n{}",
                        stray.count == 1 ? "Once" : counted(stray.count, "time"), stray.shape,
                        indented(stray.first, 2));
  }
  if (strays.size() > kMostGroupsShown)
    text += fmt::format("\nNot shown: {} outside them.\n", count_classes(strays.size() - kMostGroupsShown));
  return text;
}

Document document_of(const Suspect& suspect) {
  Document document = {{"function", suspect.place.function}};
  if (suspect.place.line != 0) document.update({{"file", suspect.place.file}, {"line", suspect.place.line}});
  if (suspect.in_group != 0)
    document.update({{"run_by", suspect.in_group}, {"run_by_passing", suspect.in_sound}});
  return document;
}

Document document_of(const Entries& entries, const Group& group) {
  const Recorded first = entries.catalog().entry(group.front());
  return {{"uri", entries.uri(group.front())},
          {"heat", group.size()},
          {"representative",
           {{"entry", group.front()},
            {"line", first.position.line},
            {"arguments", Document::parse(recording::to_text(first.arguments))}}},
          {"entries", group}};
}

Document document_of_strays(const Fates& fates) {
  Document strays = Document::array();
  for (const Stray& stray : fates.strays())
    strays.push_back({{"cause", stray.shape}, {"count", stray.count}, {"example", stray.first}});
  return strays;
}

void write_document(const std::string& path, const Document& document) {
  write_file(path, document.dump(-1, ' ', false, Document::error_handler_t::replace) + "\n");
}

}  // namespace plait::marks
