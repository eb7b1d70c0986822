// Entries that belong together, the largest group first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace plait::marks {

// Its entries are in order, and the first is its representative.
using Group = std::vector<std::uint32_t>;

// `key_of` returns an optional: nothing leaves the entry out.
template <class KeyOf>
std::vector<Group> group_entries(std::uint32_t count, KeyOf key_of) {
  std::map<typename std::invoke_result_t<KeyOf, std::uint32_t>::value_type, std::size_t> places;
  std::vector<Group> groups;
  for (std::uint32_t entry = 0; entry < count; ++entry) {
    auto key = key_of(entry);
    if (!key) continue;
    const auto [place, is_new] = places.try_emplace(std::move(*key), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(entry);
  }
  std::ranges::stable_sort(groups, std::greater(), &Group::size);
  return groups;
}

}  // namespace plait::marks
