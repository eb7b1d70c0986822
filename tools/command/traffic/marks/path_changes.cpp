#include "traffic/marks/path_changes.hpp"

#include <algorithm>
#include <tuple>

#include "support/hash.hpp"

namespace plait::marks {

PathChanges::PathChanges(const Fates& before, const Fates& after, std::uint32_t entries)
    : builds_{&before.paths(), &after.paths()}, cells_(1), cell_of_(entries) {
  if (!before.paths().is_instrumented() || !after.paths().is_instrumented()) return;
  std::map<std::tuple<std::uint32_t, std::uint32_t, bool, bool>, std::uint32_t> numbers;
  for (std::uint32_t entry = 0; entry < entries; ++entry) {
    const Fate& was = before[entry];
    const Fate& is = after[entry];
    if (was.path == Fate::kNone || is.path == Fate::kNone) continue;
    const bool is_alike = was.digest == is.digest;
    const auto [known, is_new] = numbers.try_emplace({was.path, is.path, is_alike, is.is_cut}, cells_.size());
    if (is_new) cells_.push_back({{was.path, is.path}, is_alike, is.is_cut});
    ++cells_[cell_of_[entry] = known->second].entries;
  }
  std::map<std::string_view, Function> functions = sort_branches();
  drop_moved(functions);
  for (const auto& [name, function] : functions) {
    if (function.own[0].size() != function.own[1].size()) {
      compare_by_majority(name, function);
    } else if (!function.own[0].empty()) {
      compare_in_order(name, function);
    }
  }
}

std::map<std::string_view, PathChanges::Function> PathChanges::sort_branches() const {
  std::map<std::string_view, Function> functions;
  for (const int side : {0, 1}) {
    const Numbering<Place>& places = builds_[side]->places();
    Branches branches(places.size());
    for (std::size_t cell = 1; cell < cells_.size(); ++cell) {
      for (const std::uint32_t place : (*builds_[side])[cells_[cell].paths[side]])
        branches[place] = {place, branches[place].runners + mix(cell, 0)};
    }
    std::erase_if(branches, [](const Branch& branch) { return branch.runners == 0; });
    std::ranges::sort(branches, {},
                      [&](const Branch& branch) -> const Place& { return places[branch.place]; });
    for (const Branch& branch : branches) {
      Branches& own = functions[places[branch.place].function].own[side];
      if (!std::ranges::contains(own, branch.runners, &Branch::runners)) own.push_back(branch);
    }
  }
  for (auto& named : functions) {
    auto& function = named.second;
    std::erase_if(function.own[0], [&](const Branch& branch) {
      const bool is_shared = std::erase_if(function.own[1], [&](const Branch& other) {
                               return other.runners == branch.runners;
                             }) > 0;
      if (is_shared) function.shared.push_back(branch);
      return is_shared;
    });
  }
  return functions;
}

// A branch that one function has lost and another has gained was renamed, extracted or inlined. An optimiser
// also merges and copies branches, but that never sets apart entries that took one path in the other build.
void PathChanges::drop_moved(std::map<std::string_view, Function>& functions) const {
  std::set<std::uint64_t> unmatched[2];
  for (const auto& [name, function] : functions) {
    for (const int side : {0, 1}) {
      for (const Branch& branch : function.own[side]) unmatched[side].insert(branch.runners);
    }
  }
  const bool is_optimised = builds_[0]->has_inlining() || builds_[1]->has_inlining();
  for (auto& [name, function] : functions) {
    for (const int side : {0, 1}) {
      std::erase_if(function.own[side],
                    [&](const Branch& branch) { return unmatched[1 - side].contains(branch.runners); });
    }
    const auto splits = [&, &own = function.own](int side) {
      return std::ranges::any_of(own[side],
                                 [&](const Branch& branch) { return splits_a_path(side, branch); });
    };
    if (is_optimised && !splits(0) && !splits(1)) function = {};
  }
}

bool PathChanges::ran(const Cell& cell, int side, const Branch& branch) const {
  return std::ranges::binary_search((*builds_[side])[cell.paths[side]], branch.place);
}

bool PathChanges::splits_a_path(int side, const Branch& branch) const {
  std::unordered_map<std::uint32_t, bool> ran_by_other_path;
  return std::ranges::any_of(std::span(cells_).subspan(1), [&](const Cell& cell) {
    const bool has_run = ran(cell, side, branch);
    return ran_by_other_path.try_emplace(cell.paths[1 - side], has_run).first->second != has_run;
  });
}

// As many branches as before, taken by other entries: a condition has changed.
void PathChanges::compare_in_order(std::string_view name, const Function& function) {
  for (Cell& cell : std::span(cells_).subspan(1)) {
    const auto agree = [&](const Branch& was, const Branch& is) {
      return ran(cell, 1, is) ? ran(cell, 0, was) : cell.is_cut || !ran(cell, 0, was);
    };
    if (!std::ranges::equal(function.own[0], function.own[1], agree)) cell.functions.push_back(name);
  }
}

// Branches have come or gone. Among the entries that agree in the build with fewer, one way through the other
// build counts as the old way: that which takes none of its own branches, or else that on which most entries
// behave alike.
void PathChanges::compare_by_majority(std::string_view name, const Function& function) {
  const int finer = function.own[0].size() > function.own[1].size() ? 0 : 1;
  const auto pattern = [&](const Cell& cell, int side, const Branches& branches, std::uint64_t hash) {
    for (const Branch& branch : branches) hash = ran(cell, side, branch) ? mix(hash, branch.runners) : hash;
    return hash;
  };
  const auto coarse = [&](const Cell& cell) {
    return pattern(cell, 0, function.shared, pattern(cell, 1 - finer, function.own[1 - finer], 0));
  };
  const auto fine = [&](const Cell& cell) { return pattern(cell, finer, function.own[finer], 0); };

  using Votes = std::tuple<bool, std::size_t, std::size_t>;
  std::map<std::uint64_t, std::map<std::uint64_t, Votes>> votes;
  for (const Cell& cell : std::span(cells_).subspan(1)) {
    auto& [takes_none, alike, all] = votes[coarse(cell)][fine(cell)];
    takes_none = fine(cell) == 0;
    alike += cell.behaves_alike ? cell.entries : 0;
    all += cell.entries;
  }
  std::map<std::uint64_t, std::uint64_t> old_way;
  for (const auto& [agreed, ways] : votes)
    old_way[agreed] = std::ranges::max_element(ways, {}, [](const auto& way) { return way.second; })->first;
  const bool is_in_one_build = function.shared.empty() && function.own[1 - finer].empty();
  for (Cell& cell : std::span(cells_).subspan(1)) {
    if (cell.is_cut && pattern(cell, 1, function.own[1], 0) == 0) continue;
    if (fine(cell) != (is_in_one_build ? 0 : old_way[coarse(cell)])) cell.functions.push_back(name);
  }
}

}  // namespace plait::marks
