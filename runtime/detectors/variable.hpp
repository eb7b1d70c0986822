// Some bytes of a word that the program uses as one: their last plain write, and each thread's latest use of
// one other kind. It is a variable of Flanagan and Freund's FastTrack (PLDI 2009).
//
// Uses stay where they are, so a thread that knows the place of its own needs no search. One that moves, or
// that a write has met, no longer bears its first label.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "detectors/use.hpp"
#include "execution/vector_clock.hpp"
#include "support/hash.hpp"

namespace plait {

class alignas(64) Variable {
 public:
  Variable(std::uint8_t bytes, std::uint8_t kind) : bytes_(bytes), kind_(kind) {}
  Variable(const Variable&) = delete;
  Variable& operator=(const Variable&) = delete;
  ~Variable() = default;

  // The two quick ways to use it, which do just what Cell::note would. They give the use, for the caller to
  // stamp, or null if the access needs Cell::note after all.

  // Among few threads. `own` is where the thread's last read was.
  [[gnu::always_inline]] Use* read_quickly(Use* own, Use::Label label, VectorClock::Front clock) {
    // No write has come since that read, which was checked.
    if (own->label == label) [[likely]] {
      return own;
    }
    if (!reads_alone_ || !write_.is_known_to(clock) || own->label.thread != label.thread || !owns(*own))
        [[unlikely]] {
      return nullptr;
    }
    own->label = label;
    return own;
  }

  // The use may be lent. Its epoch is 0 unless the thread has made it before, with no write since.
  [[gnu::always_inline]] Use* read_quickly(Use::Label label, const VectorClock& clock) {
    Use* own = find(label.thread);
    if (own != nullptr && own->label == label) return own;
    if (!reads_alone_ || !write_.is_known_to(clock)) [[unlikely]] {
      return nullptr;
    }
    if (own == nullptr) own = &make_room(label.thread);
    own->epoch = 0;
    own->label = label;
    return own;
  }

  template <class Clock>
  [[gnu::always_inline]] Use* write_quickly(Use::Label label, const Clock& clock) {
    if (!writes_alone_ || !write_.is_known_to(clock)) [[unlikely]] {
      return nullptr;
    }
    for (Use& use : uses()) {
      if (!kAreFew<Clock> && use.label.bytes == 0) continue;
      if (!use.is_known_to(clock)) [[unlikely]] {
        return nullptr;
      }
      use.label = {ThreadId{use.label.thread}, 0, 0};
    }
    // Among many threads, the next to read it is seldom one of these.
    if (!kAreFew<Clock> && (size_ > 2 || label.thread >= VectorClock::kFirst)) size_ = 0;
    write_.label = label;
    return &write_;
  }

  // For a read that its thread has just repeated: the loan to stamp in its place, if it can have one.
  [[gnu::always_inline]] Loan* lend(Use& read, Loans& loans, std::uintptr_t site) {
    if (lending_ == Lending::over) return nullptr;
    if (read.is_lent()) {
      loans.lead_to(read.loan(), site);
      return &read.loan();
    }
    Loan& loan = loans.room_for(site);
    if (loan.use != 0) {
      // Two sites with one place would keep driving each other out.
      if (loan.site != static_cast<std::uint32_t>(site) && loan.epoch + kEpochsOfIdleLoan > read.epoch)
        return nullptr;
      Use::behind(loan).take_back();
    }
    lending_ = Lending::begun;
    writes_alone_ = false;
    read.lend(loan);
    return &loan;
  }

 private:
  friend class Cell;

  // Among few threads a look at the clock is cheaper than a branch, and a call dearer than the long way.
  template <class Clock>
  static constexpr bool kAreFew = std::is_same_v<Clock, VectorClock::Front>;
  // With more uses than this it keeps an index of them, and a write drops them rather than pass them again.
  static constexpr std::uint32_t kFewUses = 8;
  static constexpr std::uint32_t kEpochsOfIdleLoan = 16;

  // What has had to be taken back once would have to be again.
  enum class Lending : std::uint8_t { none, begun, over };

  void take_back_loans() {
    if (lending_ != Lending::begun) [[likely]] {
      return;
    }
    lending_ = Lending::over;
    for (Use& use : uses()) use.take_back();
  }

  [[nodiscard]] std::span<Use> uses() const { return {uses_, size_}; }
  [[nodiscard]] bool owns(const Use& use) const {
    return address_of(&use) - address_of(uses_) < size_ * sizeof use;
  }
  [[nodiscard, gnu::always_inline]] Use* find(std::uint16_t thread) const {
    if (size_ > kFewUses) {
      const std::uint16_t place = thread < places_->size() ? (*places_)[thread] : size_;
      return place < size_ && uses_[place].label.thread == thread ? &uses_[place] : nullptr;
    }
    for (Use& use : uses()) {
      if (use.label.thread == thread) return &use;
    }
    return nullptr;
  }
  // For a thread that has no use here.
  [[gnu::always_inline]] Use& make_room(std::uint16_t thread) {
    if (size_ != 0) return add(thread);
    size_ = 1;
    uses_->label = {ThreadId{thread}, 0, 0};
    return *uses_;
  }
  Use& use_of(std::uint16_t thread) {
    Use* own = find(thread);
    return own != nullptr ? *own : make_room(thread);
  }

  // Calls last_look(use) for each. The first few threads keep their places.
  template <class Look>
  [[gnu::always_inline]] void clear(bool alone, Look last_look) {
    last_look(write_);
    std::uint32_t epochs = write_.epoch;
    write_ = {};
    bool has_many = size_ > kFewUses;
    for (Use& use : uses()) {
      last_look(use);
      has_many |= use.label.thread >= VectorClock::kFirst;
      epochs |= use.epoch;
      use.epoch = 0;
      use.label = {ThreadId{use.label.thread}, 0, 0};
    }
    if (has_many) size_ = 0;
    was_used_ |= epochs != 0;
    lending_ = Lending::none;
    reads_alone_ = writes_alone_ = alone;
  }

  // It keeps its room for uses.
  void renew_as(std::uint8_t bytes, std::uint8_t kind) {
    write_ = {};
    next_ = nullptr;
    size_ = 0;
    bytes_ = bytes;
    kind_ = kind;
    reads_alone_ = writes_alone_ = false;
    lending_ = Lending::none;
  }

  Use& add(std::uint16_t thread);
  void drop_spent_uses();

  Use write_{};
  Use* uses_ = &first_;
  Variable* next_ = nullptr;  // in its word
  std::uint16_t size_ = 0;
  Lending lending_ = Lending::none;
  std::uint8_t growths_ : 7 = 0;  // each gives room for four times as many uses
  bool was_used_ : 1 = false;     // in this execution, as far as clear() has seen
  std::uint8_t bytes_;
  std::uint8_t kind_;  // of its uses
  // Whether no other variable has a use that a read, or a write, of these bytes has to meet.
  bool reads_alone_ = false;
  bool writes_alone_ = false;
  std::span<std::uint16_t>* places_ = nullptr;  // by thread; right only if the use there is that thread's
  Use first_{};
};

}  // namespace plait
