// A cell for each word of the program's memory that has been used.
#pragma once

#include <algorithm>
#include <cstdint>

#include "detectors/cell.hpp"
#include "memory/address_map.hpp"
#include "memory/layout.hpp"

namespace plait {

class Shadow {
 public:
  static constexpr std::size_t kWord = 8;

  // A use of so much memory that it is kept whole, and given to words only as they come into use.
  struct Sweep {
    Range range;
    Use use;
  };

  Cell& operator[](std::uintptr_t word) {
    Cell* cell = find(word);
    return cell != nullptr ? *cell : add_line(word / kLine).cells[word % kLine / kWord];
  }

  [[nodiscard]] scratch::Vector<Sweep>& sweeps() { return sweeps_; }

  // Which bytes of the word the range has, a bit each.
  static std::uint8_t bytes_of(std::uintptr_t word, Range range) {
    const std::uintptr_t first = std::max(word, range.begin) - word;
    const std::uintptr_t end = std::min(word + kWord, range.end) - word;
    return static_cast<std::uint8_t>((1U << end) - (1U << first));
  }

  [[nodiscard]] Cell* find(std::uintptr_t word) const {
    Line* line = lines_.find(word / kLine);
    return line != nullptr ? &line->cells[word % kLine / kWord] : nullptr;
  }

  // Calls visit(word, cell) for those words of the range that are in use, apart from sweeps.
  template <class Visit>
  void for_each_in(Range range, Visit visit) {
    const auto visit_line = [&](Line& line) { visit_words(line, range, visit); };
    if (range.size() / kLine > 4 * lines_.size()) {
      lines_.for_each(visit_line);
      return;
    }
    for (std::uintptr_t number = range.begin / kLine; number * kLine < range.end; ++number) {
      if (Line* line = lines_.find(number)) visit_line(*line);
    }
  }

 private:
  static constexpr std::size_t kLine = 64;

  struct Line {
    explicit Line(std::uintptr_t key) : number(key) {}
    std::uintptr_t number;
    Cell cells[kLine / kWord];
  };

  [[gnu::noinline]] Line& add_line(std::uintptr_t number) {
    Line& line = lines_[number];
    for (Sweep sweep : sweeps_) {
      visit_words(line, sweep.range, [&](std::uintptr_t word, Cell& cell) {
        sweep.use.label.bytes = bytes_of(word, sweep.range);
        // Sweeps have met each other already, and an empty clock lets none take another over.
        cell.note(sweep.use, VectorClock(), [](const Use& /*earlier*/) {});
      });
    }
    return line;
  }

  template <class Visit>
  static void visit_words(Line& line, Range range, Visit visit) {
    const std::uintptr_t begin = std::max(line.number * kLine, round_down(range.begin, kWord));
    for (std::uintptr_t word = begin; word < std::min((line.number + 1) * kLine, range.end); word += kWord) {
      visit(word, line.cells[word % kLine / kWord]);
    }
  }

  AddressMap<Line> lines_;
  scratch::Vector<Sweep> sweeps_;
};

}  // namespace plait
