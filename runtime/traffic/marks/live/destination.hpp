// A recording that this process writes marks to.
#pragma once

#include <atomic>

#include "traffic/marks/lens.hpp"
#include "traffic/recording/writer.hpp"

namespace plait::marks {

class Destination {
 public:
  // Throws Error.
  Destination(const std::string& path, recording::Writer::Mode mode, double sample);

  [[nodiscard]] bool has_failed() const { return writer_.has_failed(); }
  [[nodiscard]] std::string problem() const { return writer_.problem(); }

  void write(std::string_view lines);
  void finish();

 private:
  recording::Writer writer_;
  std::atomic<bool> has_told_ = false;
  // The process that began the run, if this one or its parent did.
  std::atomic<int> beginner_;
};

// Tells the user, through the command if there is one.
void report_problem(std::string_view text);

}  // namespace plait::marks
