// Finds the runs of a sequence that repeat straight after themselves.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace plait {

// The `length` items from `first` come `times` times in a row.
struct Run {
  std::size_t first = 0;
  std::size_t length = 1;
  std::size_t times = 1;
};

// Covers `items` from left to right, each time with the repeat that saves the most.
template <class Item>
std::vector<Run> fold_repeats(const std::vector<Item>& items, std::size_t longest) {
  std::vector<Run> runs;
  for (std::size_t first = 0; first < items.size(); first += runs.back().length * runs.back().times) {
    Run best{first};
    for (std::size_t length = 1; length <= longest; ++length) {
      std::size_t matched = 0;
      while (first + length + matched < items.size() &&
             items[first + matched] == items[first + length + matched]) {
        ++matched;
      }
      Run run{first, length, 1 + matched / length};
      if (run.length * (run.times - 1) > best.length * (best.times - 1)) best = run;
    }
    runs.push_back(best);
  }
  return runs;
}

}  // namespace plait
