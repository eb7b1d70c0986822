// Finds writes that have no hook, by the change that they leave. GCC gives none to the store of a struct that
// a call returns, and the C library has none at all.
//
// After each step of a search's first executions, it compares the memory that threads have used with a copy.
// That only raises suspicions. A race is certain once memory changes while a thread stands before its access.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "detectors/shadow.hpp"
#include "execution/execution.hpp"

namespace plait {

class UnseenWrites {
 public:
  // Other code without hooks may well use atomics on what the program reads plainly.
  static bool can_tell(const Execution& execution) {
    const Program& program = execution.stage().program;
    // Code that holds a stream's lock uses its buffer, and the C library does not heed Plait's model of that
    // lock.
    return program.unhooked_sources.empty() && !execution.attachments.locks_streams &&
           !(program.uses_libraries && execution.has_entered_library());
  }

  // A hash of the range's first bytes. Nothing where the memory may have gone.
  static std::optional<std::uint64_t> contents_of(const Execution& execution, Range range) {
    if (!is_readable(execution, range)) return std::nullopt;
    return hash_bytes(pointer_to(range.begin), std::min(range.size(), kMostHashedBytes));
  }

  // For an access with a hook.
  [[gnu::noinline]] void watch(const Execution& execution, std::uintptr_t address) {
    const std::uintptr_t begin = round_down(address, Shadow::kLine);
    if (copies_.size() < kMostLines && !std::ranges::contains(copies_, begin, &Copy::begin) &&
        is_readable(execution, {begin, begin + Shadow::kLine}))
      copies_.emplace_back(begin);
  }

  // Calls suspect(address, earlier) for each use that a write of the step just ended may race with.
  template <class Suspect>
  void compare(const Execution& execution, Shadow& shadow, Suspect suspect) {
    if (execution.outcome().irreversible) return;
    for (Copy& copy : copies_) {
      if (!copy.is_outdated()) continue;
      const Copy before = std::exchange(copy, Copy(copy.begin));
      shadow.for_each_in({copy.begin, copy.begin + Shadow::kLine},
                         [&](std::uintptr_t word, const Cell& cell) {
                           const std::size_t place = word % Shadow::kLine / Shadow::kWord;
                           if (const std::uint64_t change = before.words[place] ^ copy.words[place];
                               change != 0 && !is_below_frames(execution, word))
                             meet(execution.self(), word, change, cell, suspect);
                         });
    }
  }

 private:
  static constexpr std::size_t kMostLines = 256;
  static constexpr std::size_t kMostHashedBytes = 256;

  // It reads word by word. AddressSanitizer would check a call of memcpy or memcmp, and a line holds more
  // than one object.
  struct Copy {
    explicit Copy(std::uintptr_t line) : begin(line) {
      for (std::size_t place = 0; place < words.size(); ++place) words[place] = now(place);
    }

    [[nodiscard]] std::uint64_t now(std::size_t place) const {
      return pointer_to<const volatile std::uint64_t>(begin)[place];
    }
    [[nodiscard]] bool is_outdated() const {
      std::uint64_t changes = 0;
      for (std::size_t place = 0; place < words.size(); ++place) changes |= words[place] ^ now(place);
      return changes != 0;
    }

    std::uintptr_t begin;
    std::array<std::uint64_t, Shadow::kLine / Shadow::kWord> words;
  };

  // For memory that the program has used. To unmap or protect a lasting mapping is irreversible.
  static bool is_readable(const Execution& execution, Range range) {
    return !execution.outcome().irreversible && execution.stage().kernel.is_lasting(range);
  }

  // The runtime's own frames change what lies below a thread's.
  static bool is_below_frames(const Execution& execution, std::uintptr_t word) {
    const std::optional<std::uint32_t> slot = Slots::index_of_stack(word);
    return slot &&
           (*slot >= execution.scene().thread_count() || word < execution.thread(ThreadId{*slot}).frame);
  }

  template <class Suspect>
  static void meet(const Thread& self, std::uintptr_t word, std::uint64_t change, const Cell& cell,
                   Suspect suspect) {
    unsigned bytes = 0;
    for (unsigned byte = 0; byte < Shadow::kWord; ++byte)
      bytes |= (change >> (8 * byte) & 0xff) != 0 ? 1U << byte : 0;
    // A write that had a hook has met all the uses before it.
    std::uint32_t met = 0;
    cell.for_each([&](const Use& use) {
      if (use.label.thread == index(self.id) && (use.label.kind & Use::kWrite) != 0 &&
          (use.label.bytes & bytes) != 0)
        met = std::max(met, use.step + 1);
    });
    cell.for_each([&](const Use& kept) {
      if ((kept.label.bytes & bytes) == 0 || (kept.label.kind & Use::kAtomic) != 0) return;
      if (const Use use = kept.as_stamped(); use.step >= met && !use.is_known_to(self.clock))
        suspect(word + std::countr_zero(use.label.bytes & bytes), use);
    });
  }

  scratch::Vector<Copy> copies_;
};

}  // namespace plait
