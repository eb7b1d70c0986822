#include "traffic/marks/live/destination.hpp"

#include <fmt/core.h>

#include <cstdio>

#include "traffic/wire/live/session.hpp"

namespace plait::marks {

void report_problem(std::string_view text) {
  if (live::session().mode != live::Mode::off) return live::report_error(text);
  std::fputs(fmt::format("plait: {}\n", text).c_str(), stderr);
}

Destination::Destination(const std::string& path, recording::Writer::Mode mode, double sample)
    : writer_(path, mode, {{"sample", sample}}),
      beginner_(mode == recording::Writer::Mode::join ? 0 : getpid()) {}

void Destination::write(std::string_view lines) {
  if (lines.empty() || writer_.write_lines(lines) || has_told_.exchange(true)) return;
  report_problem(problem() + ". Recording has stopped, and the program goes on.");
}

void Destination::finish() {
  if (beginner_.exchange(0) == getpid()) writer_.finish();
}

}  // namespace plait::marks
