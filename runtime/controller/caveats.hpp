// What any execution of a search has done that limits what a proof means.
#pragma once

#include <string>
#include <vector>

#include "data/outcome.hpp"
#include "execution/stage.hpp"

namespace plait {

class Caveats {
 public:
  void add(const Outcome& outcome);
  [[nodiscard]] bool sees_everything(const Program& program) const;
  [[nodiscard]] std::vector<std::string> bounds(const Program& program, const Rules& rules) const;
  [[nodiscard]] bool is_weak() const { return all_.weak; }
  [[nodiscard]] bool overran() const { return all_.overran; }

 private:
  Outcome all_;
  bool cut_ = false;
};

}  // namespace plait
