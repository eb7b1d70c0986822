#include "detectors/shadow.hpp"

#include <algorithm>
#include <memory>
#include <tuple>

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

void Shadow::add_sweep(const Sweep& sweep) {
  const auto key = [](const Use& use) { return std::tuple(use.label, use.epoch, use.step, use.site); };
  if (!sweeps_.empty() && sweeps_.back().range.end == sweep.range.begin &&
      key(sweeps_.back().use) == key(sweep.use)) {
    sweeps_.back().range.end = sweep.range.end;
  } else {
    sweeps_.push_back(sweep);
  }
}

// Sweeps treat lines that are in use unlike others, so lines from earlier executions must not count.
void Shadow::prepare_to_sweep() {
  if (std::exchange(has_swept_, true)) return;
  for (Line* line = first_line_; line != nullptr; line = line->next) {
    line->is_in_use = std::ranges::any_of(line->cells, &Cell::is_live);
    if (!line->is_in_use) std::ranges::for_each(line->cells, &Cell::clear);
  }
}

[[gnu::always_inline]] inline void Shadow::recycle(Line& line, bool forgets_hints) {
  bool is_live = false;
  std::uintptr_t word = line.number * kLine;
  for (Cell& cell : line.cells) {
    if (cell.is_live()) {
      is_live = true;
    } else if (cell.has_variables()) {
      cell.give_up_variables();
      if (forgets_hints) Hints::forget_common(word);
    }
    word += kWord;
  }
  if (is_live) return;
  lines_.erase(line.number);
  line.is_in_use = false;
  line.is_spare = true;
  line.next_spare = std::exchange(spare_lines_, &line);
}

std::size_t Shadow::recycle() {
  scratch::rearrange_kept();
  for (Line** link = &first_line_; *link != nullptr;) {
    Line& line = **link;
    if (!line.is_spare) recycle(line, false);
    line.is_listed = !line.is_spare;
    if (line.is_listed) {
      link = &line.next;
    } else {
      *link = line.next;
    }
  }
  return lines_.size();
}

void Shadow::recycle(Range block) {
  for (std::uintptr_t number = block.begin / kLine; number * kLine < block.end; ++number) {
    if (Line* line = lines_.find(number)) recycle(*line, true);
  }
}

Shadow::Line& Shadow::add_line(std::uintptr_t number) {
  Line* line = lines_.find(number);
  if (line == nullptr) {
    const scratch::Keeping keeping;
    line = spare_lines_ != nullptr ? std::exchange(spare_lines_, spare_lines_->next_spare)
                                   : &scratch::make<Line>();
    if (!std::exchange(line->is_listed, true)) line->next = std::exchange(first_line_, line);
    line->number = number;
    line->is_spare = false;
    lines_.insert(number, *line);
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
