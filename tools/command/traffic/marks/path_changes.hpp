// Which entries took another path in a second build, and in which functions.
//
// Places cannot be matched by line or address, which any edit shifts. A place is known instead by the set of
// entries that ran it. A set that both builds have is the same branch, wherever it now lies; only the others
// are changes.
#pragma once

#include "traffic/marks/fates.hpp"

namespace plait::marks {

class PathChanges {
 public:
  PathChanges(const Fates& before, const Fates& after, std::uint32_t entries);

  [[nodiscard]] const std::vector<std::string_view>& functions_of(std::uint32_t entry) const {
    return cells_[cell_of_[entry]].functions;
  }

 private:
  // The entries that took the same path as each other in both builds.
  struct Cell {
    std::uint32_t paths[2];
    bool behaves_alike = false;
    bool is_cut = false;  // the new path ends early, so what it lacks is no change
    std::size_t entries = 0;
    std::vector<std::string_view> functions;
  };

  struct Branch {
    std::uint32_t place;
    std::uint64_t runners;  // a hash of the set of cells
  };
  using Branches = std::vector<Branch>;

  struct Function {
    Branches shared;  // as the old build has them
    Branches own[2];  // to each build
  };

  [[nodiscard]] std::map<std::string_view, Function> sort_branches() const;
  void drop_moved(std::map<std::string_view, Function>& functions) const;
  [[nodiscard]] bool ran(const Cell& cell, int side, const Branch& branch) const;
  [[nodiscard]] bool splits_a_path(int side, const Branch& branch) const;
  void compare_in_order(std::string_view name, const Function& function);
  void compare_by_majority(std::string_view name, const Function& function);

  const Paths* builds_[2];
  std::vector<Cell> cells_;  // the first is for the entries that lack a path in either build
  std::vector<std::uint32_t> cell_of_;
};

}  // namespace plait::marks
