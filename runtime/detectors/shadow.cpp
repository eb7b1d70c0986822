#include "detectors/shadow.hpp"

#include <algorithm>
#include <memory>

#include "execution/hints.hpp"

namespace plait {
namespace {

// Clearing a variable costs about a tenth of making one.
constexpr std::size_t kMostIdlePerUsed = 8;
constexpr std::size_t kFewIdle = 32;

constinit Shadow* kept = nullptr;

}  // namespace

Shadow& Shadow::begin(bool reuses, bool keeps) {
  if (reuses && keeps && kept != nullptr && !scratch::is_kept_in_vain() && kept->renew()) [[likely]] {
    return *kept;
  }
  Hints::forget_all();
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

std::size_t Shadow::recycle() {
  scratch::rearrange_kept();
  for (Line** link = &first_line_; *link != nullptr;) {
    Line& line = **link;
    if (std::ranges::any_of(line.cells, &Cell::is_live)) {
      link = &line.next;
      continue;
    }
    lines_.erase(line.number);
    for (Cell& cell : line.cells) cell.give_up_variables();
    *link = std::exchange(line.next, spare_lines_);
    spare_lines_ = &line;
  }
  return lines_.size();
}

Shadow::Line& Shadow::add_line(std::uintptr_t number) {
  Line* line = lines_.find(number);
  if (line == nullptr) {
    const scratch::Keeping keeping;
    line = spare_lines_ != nullptr ? std::exchange(spare_lines_, spare_lines_->next)
                                   : &scratch::make<Line>(number);
    line->number = number;
    lines_.insert(number, *line);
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
