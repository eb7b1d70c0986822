// The marked calls of an entry, as a stand-in for its path through the code. A call counts once however often
// it is made, and those of other threads come last and sorted, since their order is chance.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "traffic/marks/recorded.hpp"

namespace plait::marks {

class CallSequence {
 public:
  void add(std::string_view uri, bool threw, bool aside) {
    constexpr std::size_t kLongest = 100;
    std::string step = without_ids(uri) + (threw ? " (throws)" : "");
    std::vector<std::string>& steps = aside ? aside_ : own_;
    if (steps.size() < kLongest && !std::ranges::contains(steps, step)) steps.push_back(std::move(step));
  }

  void end(bool threw) { threw_ = threw; }

  [[nodiscard]] std::vector<std::string> steps() const {
    std::vector<std::string> all = own_;
    all.insert(all.end(), aside_.begin(), aside_.end());
    std::sort(all.begin() + std::ssize(own_), all.end());
    if (threw_) all.emplace_back("(the entry throws)");
    return all;
  }

 private:
  std::vector<std::string> own_;
  std::vector<std::string> aside_;
  bool threw_ = false;
};

}  // namespace plait::marks
