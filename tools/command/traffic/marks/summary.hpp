// The parts that `replay`, `classes` and `diff` have in common when they tell of entries, for people and as
// JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "traffic/marks/suspects.hpp"

namespace plait::marks {

using Document = nlohmann::ordered_json;

// Text shows this many groups. JSON has them all.
inline constexpr std::size_t kMostGroupsShown = 12;

// "1 entry", "2,000 entries"
std::string count_entries(std::size_t count);
// "1 class", "3 classes"
std::string count_classes(std::size_t count);
// "discount (shop.cpp:12)"
std::string describe(const Place& place);
// With how many of the group and of the sound entries ran it.
std::string describe(const Suspect& suspect);
// A line on the groups past the shown ones, if there are any.
std::string describe_rest(const std::vector<Group>& groups, std::size_t shown);

// Entries of one URI whose first differences have one shape.
std::vector<Group> group_failures(const Entries& entries, const Fates& fates);
// Its first line says how many there are and what they share. `about` comes before the example.
std::string describe_failures(const Entries& entries, const Fates& fates, const Group& group,
                              std::string_view about = {});
std::string describe_example(const Entries& entries, std::uint32_t entry, std::string_view differences);
std::string describe_strays(const Fates& fates);

Document document_of(const Suspect& suspect);
// Its URI, heat, representative and entries.
Document document_of(const Entries& entries, const Group& group);
Document document_of_strays(const Fates& fates);
void write_document(const std::string& path, const Document& document);

}  // namespace plait::marks
