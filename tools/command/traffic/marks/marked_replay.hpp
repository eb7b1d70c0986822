// One replay of a program, seen from its marks.
#pragma once

#include "traffic/marks/fates.hpp"
#include "traffic/replay.hpp"

namespace plait::marks {

class MarkedReplay {
 public:
  // Runs the program. With Output::drop it notes paths too. Throws Error if it could not test.
  MarkedReplay(const Entries& entries, const TrafficFiles& files, const std::vector<std::string>& program,
               Output output);

  [[nodiscard]] const Fates& fates() const { return fates_; }
  // How all that has no marks went.
  // As in "was killed by SIGABRT".
  [[nodiscard]] const std::string& ending() const { return ending_; }
  [[nodiscard]] const Replayed& rest() const { return rest_; }
  // The marks' differences by class, under a line that counts them. Empty if there are none.
  [[nodiscard]] std::string differences() const;
  // Throws Error if the program has replayed no entry at all, so that there is nothing to group or compare.
  void require_entries() const;

 private:
  const Entries& entries_;
  std::string program_;
  Fates fates_;
  Replayed rest_;
  std::string ending_;
};

// Throws Error unless the recording has entries. Standard error is told if it was cut off.
void require_marks(const Entries& entries);

}  // namespace plait::marks
