// What any execution of a search has done that limits what a proof means.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "data/outcome.hpp"
#include "execution/stage.hpp"

namespace plait {

// The start of a note on files or libraries that have no hooks.
std::string unseen_in(std::span<const std::string> names);

class Caveats {
 public:
  void add(const Outcome& outcome);
  [[nodiscard]] bool sees_everything(const Program& program) const;
  [[nodiscard]] std::vector<std::string> bounds(const Program& program, const Rules& rules) const;
  [[nodiscard]] bool is_weak() const { return all_.weak; }
  [[nodiscard]] bool overran() const { return all_.overran; }
  // Whether some execution left what the recording vouches for, so that there can be no proof.
  [[nodiscard]] bool strayed() const { return all_.beyond || reordered_; }
  [[nodiscard]] std::vector<std::string> notes(const Program& program) const;

 private:
  Outcome all_;
  bool cut_ = false;
  bool reordered_ = false;
};

}  // namespace plait
