// A cell for each word of the program's memory that has been used.
//
// Executions use much the same addresses, so a shadow is cleared for the next one rather than built again,
// and its hints stay right. What it finds must not depend on that: a replay starts with an empty one.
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
  static constexpr std::size_t kLine = 64;

  // A use of so much memory that it is kept whole, and given to words only as they come into use.
  struct Sweep {
    Range range;
    Use use;
  };

  // An empty shadow for a new execution. It is the last one's if `reuses`, and lasts beyond this one if
  // `keeps`. Forgets all hints when it makes another.
  static Shadow& begin(bool reuses, bool keeps);

  Cell& operator[](std::uintptr_t word) {
    Line* line = find(word / kLine);
    return (line != nullptr ? *line : add_line(word / kLine)).cells[word % kLine / kWord];
  }

  [[nodiscard]] scratch::Vector<Sweep>& sweeps() { return sweeps_; }
  // The pieces that one loop goes through in one step become one.
  void add_sweep(const Sweep& sweep);
  // Call it before the words of a sweep are visited.
  void prepare_to_sweep();

  // Lets other addresses have the lines that hold no use, so that a program that keeps allocating and freeing
  // stays in the caches. All hints must then be forgotten. Returns how many lines are left.
  std::size_t recycle();
  // The same for the lines of one block, while they are in the cache. It forgets just their common hints, so
  // it is for executions with many threads, and after recycle().
  void recycle(Range block);

  // Which bytes of the word the range has, a bit each.
  static std::uint8_t bytes_of(std::uintptr_t word, Range range) {
    const std::uintptr_t first = std::max(word, range.begin) - word;
    const std::uintptr_t end = std::min(word + kWord, range.end) - word;
    return static_cast<std::uint8_t>((1U << end) - (1U << first));
  }

  // Calls visit(word, cell) for those words of the range that are in use, apart from sweeps.
  template <class Visit>
  [[gnu::always_inline]] void for_each_in(Range range, Visit visit) {
    if (range.size() / kLine > 4 * lines_.size()) [[unlikely]] {
      visit_all_lines(range, visit);
      return;
    }
    for (std::uintptr_t number = range.begin / kLine; number * kLine < range.end; ++number) {
      if (Line* line = find(number)) visit_words(*line, range, visit);
    }
  }

 private:
  struct Line {
    std::uintptr_t number = 0;
    bool is_in_use = false;
    bool is_spare = false;
    bool is_listed = false;  // under first_line_, where a spare one may linger
    Line* next = nullptr;
    Line* next_spare = nullptr;
    Cell cells[kLine / kWord];
  };

  [[nodiscard]] Line* find(std::uintptr_t number) const {
    // A loop over a large array would wait for the table at each line.
    lines_.prefetch(number + 4);
    Line* line = lines_.find(number);
    return line != nullptr && line->is_in_use ? line : nullptr;
  }

  Line& add_line(std::uintptr_t number);
  bool renew();
  void recycle(Line& line, bool forgets_hints);

  template <class Visit>
  [[gnu::noinline]] void visit_all_lines(Range range, Visit visit) {
    for (Line* line = first_line_; line != nullptr; line = line->next) {
      if (line->is_in_use) visit_words(*line, range, visit);
    }
  }

  template <class Visit>
  [[gnu::always_inline]] static void visit_words(Line& line, Range range, Visit visit) {
    const std::uintptr_t begin = std::max(line.number * kLine, round_down(range.begin, kWord));
    const std::uintptr_t end = std::min((line.number + 1) * kLine, range.end);
    for (std::uintptr_t word = begin; word < end; word += kWord) {
      visit(word, line.cells[word % kLine / kWord]);
    }
  }

  AddressMap<Line> lines_;
  Line* first_line_ = nullptr;
  Line* spare_lines_ = nullptr;
  bool has_swept_ = false;
  scratch::Vector<Sweep> sweeps_;
};

}  // namespace plait
