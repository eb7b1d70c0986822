#include "controller/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string_view>

namespace plait {
namespace {

constexpr const char* kClearLine = "\r\033[K";

bool is_terminal() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return seconds < 4e5 ? fmt::format("{:.1f} h", seconds / 3600) : "days";
}

}  // namespace

Progress::Progress(std::string subject, const Options& options)
    : subject_(std::move(subject)), options_(options), live_(is_terminal()), next_(live_ ? 1 : 10) {
  std::erase_if(subject_, [](unsigned char letter) { return letter < ' '; });
}

Progress::~Progress() {
  if (live_ && shown_) std::fputs(kClearLine, stderr);
}

std::string Progress::describe(std::span<const std::unique_ptr<Worker>> workers) const {
  double executions = 0;
  for (const auto& worker : workers) executions += static_cast<double>(worker->channel().executions);
  const Channel& first = workers[0]->channel();
  const double now = seconds();
  std::string line = fmt::format("{:.0f} executions, {:.0f}/s", executions, executions / now);
  if (first.states != 0) line += fmt::format(", {} states", first.states.load());
  double left = std::numeric_limits<double>::infinity();
  if (const double done = first.progress; done > 0) {
    line += fmt::format(", about {:.2g}% of all schedules", 100 * done);
    if (options_.executions != 0 || options_.time != 0) left = now * (1 - done) / done;
  }
  if (options_.time != 0) left = std::min(left, options_.time - now);
  if (options_.executions != 0 && executions > 0) {
    left = std::min(left, now * (static_cast<double>(options_.executions) - executions) / executions);
  }
  if (left < std::numeric_limits<double>::infinity())
    line += fmt::format(", {} left", duration(std::max(left, 0.0)));
  return line;
}

void Progress::show(std::span<const std::unique_ptr<Worker>> workers) {
  if (seconds() < next_) return;
  // In a log the gaps grow, so that a night's search leaves a page of lines.
  next_ = seconds() + (live_ ? 0.2 : std::clamp(seconds() / 2, 10.0, 600.0));
  shown_ = true;
  std::string line = fmt::format("plait: {} ({})", describe(workers), subject_);
  if (winsize window{}; live_ && ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1) {
    line.resize(std::min<std::size_t>(line.size(), window.ws_col - 1));
  }
  std::fputs((live_ ? kClearLine + line : line + "\n").c_str(), stderr);
}

}  // namespace plait
