// One access to one word of memory, as the race detector remembers it.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "execution/loans.hpp"
#include "strategies/thread_set.hpp"

namespace plait {

struct Use {
  static constexpr std::uint8_t kWrite = 1;
  static constexpr std::uint8_t kAtomic = 2;
  static constexpr std::uint8_t kFree = 4;
  static constexpr std::uint32_t kLent = ~0U;

  // Who made it, to which bytes, and how. With no bytes left it can race with nothing.
  struct Label {
    Label() = default;
    Label(ThreadId id, unsigned byte_bits, unsigned how)
        : Label(std::bit_cast<Label>(index(id) + (how << 16) + (byte_bits << 24))) {}
    bool operator==(Label other) const {
      return std::bit_cast<std::uint32_t>(*this) == std::bit_cast<std::uint32_t>(other);
    }

    std::uint16_t thread;
    std::uint8_t kind : 3;
    std::uint8_t lost : 4;       // how many of its bytes later writes have taken over
    std::uint8_t overtaken : 1;  // its thread cannot repeat it unchecked
    std::uint8_t bytes;          // of the word, a bit each
  };
  static_assert(std::endian::native == std::endian::little);

  static constexpr bool conflict(unsigned kind, unsigned other) {
    return ((kind | other) & kWrite) != 0 && (kind & other & kAtomic) == 0;
  }

  [[nodiscard]] bool conflicts_with(Label other) const {
    return (label.bytes & other.bytes) != 0 && conflict(label.kind, other.kind);
  }
  template <class Clock>
  [[nodiscard]] bool is_known_to(const Clock& clock) const {
    return clock.knows(ThreadId{label.thread}, epoch);
  }
  [[nodiscard]] int size() const { return std::popcount(label.bytes) + label.lost; }

  void give_up(std::uint8_t bytes) {
    label.lost += std::popcount<std::uint8_t>(label.bytes & bytes);
    label.bytes &= ~bytes;
  }

  // While it is lent, only its label is here, and its step says where the rest is.
  [[nodiscard]] bool is_lent() const { return epoch == kLent; }
  [[nodiscard]] Loan& loan() const { return *pointer_to<Loan>(layout::kScratch.begin + (step * 8UL)); }
  [[nodiscard]] static Use& behind(const Loan& loan) {
    return *pointer_to<Use>(layout::kScratch.begin + (loan.use * sizeof(Use)));
  }
  // The caller stamps the loan.
  void lend(Loan& to) {
    to.use = (address_of(this) - layout::kScratch.begin) / sizeof(Use);
    epoch = kLent;
    step = (address_of(&to) - layout::kScratch.begin) / 8;
  }
  [[nodiscard]] Use as_stamped() const {
    return is_lent() ? Use{loan().epoch, loan().step, loan().site, label} : *this;
  }
  void take_back() {
    if (!is_lent()) return;
    Loan& lent = loan();
    *this = as_stamped();
    lent = {};
  }

  std::uint32_t epoch;
  std::uint32_t step;
  std::uint32_t site;  // the low half of its address
  Label label;
};

}  // namespace plait
