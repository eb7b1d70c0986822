#include "detectors/shadow.hpp"

#include <algorithm>
#include <memory>

#include "execution/hints.hpp"

namespace plait {
namespace {

// Clearing a variable costs about a tenth of making one.
constexpr std::size_t kMostIdlePerUsed = 8;
constexpr std::size_t kFewIdle = 32;

// A new shadow lies in the order of its use, and one that has grown over many executions does not. That
// matters once it no longer fits the caches.
class Sprawl {
 public:
  // Whether the shadow that an execution has left, of so many bytes, should make way for a new one.
  bool is_too_great(std::size_t size) {
    const std::size_t before = std::exchange(size_, size);
    if (size <= kFitsCaches) return false;
    if (before != 0 && size - before > size / kLeastGrowthDivisor) {
      patience_ = std::min(2 * patience_, kMostPatience);
      new_ones_left_ = patience_;
    }
    if (new_ones_left_ == 0) return false;
    --new_ones_left_;
    return true;
  }

  void begin_anew() { size_ = 0; }

 private:
  static constexpr std::size_t kFitsCaches = 1 << 20;
  static constexpr std::size_t kLeastGrowthDivisor = 16;
  static constexpr std::uint32_t kMostPatience = 256;

  std::size_t size_ = 0;
  std::uint32_t patience_ = 2;
  std::uint32_t new_ones_left_ = 0;
};

constinit Shadow* kept = nullptr;
constinit Sprawl sprawl;

}  // namespace

Shadow& Shadow::begin(bool reuses, bool keeps) {
  if (reuses && keeps && kept != nullptr && !sprawl.is_too_great(scratch::kept().size()) && kept->renew())
      [[likely]] {
    return *kept;
  }
  Hints::forget_all();
  sprawl.begin_anew();
  scratch::drop_kept(keeps);
  const scratch::Keeping keeping;
  Shadow& shadow = scratch::make<Shadow>();
  kept = keeps ? &shadow : nullptr;
  return shadow;
}

// Returns whether it is worth keeping.
bool Shadow::renew() {
  std::construct_at(&sweeps_);
  has_swept_ = false;
  std::size_t all = 0;
  std::size_t used = 0;
  for (Line* line = first_line_; line != nullptr; line = line->next) {
    line->is_in_use = true;
    for (Cell& cell : line->cells) {
      cell.renew([&](bool was_used) {
        ++all;
        used += was_used ? 1 : 0;
      });
    }
  }
  return all - used <= (kMostIdlePerUsed * used) + kFewIdle;
}

// Sweeps treat lines that are in use unlike others, so lines from earlier executions must not count.
void Shadow::prepare_to_sweep() {
  if (std::exchange(has_swept_, true)) return;
  for (Line* line = first_line_; line != nullptr; line = line->next) {
    line->is_in_use = std::ranges::any_of(line->cells, &Cell::is_live);
    if (!line->is_in_use) std::ranges::for_each(line->cells, &Cell::clear);
  }
}

Shadow::Line& Shadow::add_line(std::uintptr_t number) {
  Line* line = lines_.find(number);
  if (line == nullptr) {
    const scratch::Keeping keeping;
    line = &lines_[number];
    line->next = std::exchange(first_line_, line);
  }
  line->is_in_use = true;
  for (Sweep sweep : sweeps_) {
    visit_words(*line, sweep.range, [&](std::uintptr_t word, Cell& cell) {
      sweep.use.label.bytes = bytes_of(word, sweep.range);
      // Sweeps have met each other already, and an empty clock lets none take another over.
      cell.note(sweep.use, VectorClock(), [](const Use& /*earlier*/) {});
    });
  }
  return *line;
}

}  // namespace plait
