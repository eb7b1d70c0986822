// For each word of the program's memory, the accesses that a later one could still race with.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "memory/address_map.hpp"
#include "memory/layout.hpp"

namespace plait {

struct Use {
  static constexpr std::uint8_t kWrite = 1;
  static constexpr std::uint8_t kAtomic = 2;
  static constexpr std::uint8_t kFree = 4;

  std::uint32_t epoch;
  std::uint32_t step;
  std::uint32_t site;  // the low half of its address
  std::uint16_t thread;
  std::uint8_t bytes;  // of the word, a bit each
  std::uint8_t kind;

  [[nodiscard]] bool conflicts_with(const Use& other) const {
    return (bytes & other.bytes) != 0 && ((kind | other.kind) & kWrite) != 0 &&
           (kind & other.kind & kAtomic) == 0;
  }

  // Whatever would race with an `earlier` use that happened before this one, races with this one too.
  [[nodiscard]] bool covers(const Use& earlier) const {
    return ((earlier.bytes & ~bytes) | (earlier.kind & ~kind & kWrite) | (kind & ~earlier.kind & kAtomic)) ==
           0;
  }
};

class Shadow {
 public:
  class Cell {
   public:
    Cell() {}  // NOLINT(*-member-init,modernize-use-equals-default): uses are set as they are added
    Cell(const Cell&) = delete;
    Cell& operator=(const Cell&) = delete;
    ~Cell() = default;

    [[nodiscard]] std::span<Use> uses() const { return {uses_, size_}; }
    [[nodiscard]] bool is_full() const { return size_ == capacity_; }
    void add(const Use& use) { uses_[size_++] = use; }
    void remove(std::size_t place) { uses_[place] = uses_[--size_]; }
    void clear() { size_ = 0; }

    void grow() {
      capacity_ *= 4;
      Use* grown = static_cast<Use*>(scratch::allocate(capacity_ * sizeof(Use)));
      std::ranges::copy(uses(), grown);
      uses_ = grown;
    }

   private:
    Use first_[2];
    Use* uses_ = first_;
    std::uint32_t size_ = 0;
    std::uint32_t capacity_ = 2;
  };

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
        sweep.use.bytes = bytes_of(word, sweep.range);
        if (cell.is_full()) cell.grow();
        cell.add(sweep.use);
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
