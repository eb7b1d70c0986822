// The reads that one of many threads keeps making, of memory that nobody writes meanwhile.
//
// The race detector's record of such a read has left the caches by the thread's next step. So the detector
// lends it to the thread, which keeps its loans side by side, and takes it back when anybody needs it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "support/prefetch.hpp"

namespace plait {

struct Loan {
  std::uintptr_t key;  // as that of a hint
  std::uint32_t epoch;
  std::uint32_t step;
  std::uint32_t site;
  std::uint32_t use;  // its place in scratch memory, or 0 if nothing is on loan
};

class alignas(64) Loans {
 public:
  // A guess: the loan that this site used last, in any thread.
  [[nodiscard]] Loan& at(std::uintptr_t site) { return loans_[place_of(site) % kSize]; }

  // The same, but a site that is new gets the next place.
  Loan& room_for(std::uintptr_t site) {
    if (place_of(site) == 0) place_of(site) = kSize + (given_++ % kSize);
    return at(site);
  }

  void lead_to(const Loan& loan, std::uintptr_t site) { place_of(site) = kSize + (&loan - loans_); }

  // So that the places which an execution uses are the first ones.
  static void forget_sites() {
    std::ranges::fill(places_, 0);
    given_ = 0;
  }

  [[gnu::always_inline]] void prefetch() const {
    prefetch_lines(address_of(this), std::min(given_, kSize) * sizeof(Loan));
  }

  // For threads that can have none.
  static Loans none;

 private:
  static constexpr std::size_t kSize = 16;

  // The calls of hooks are at least 8 bytes apart.
  static std::uint8_t& place_of(std::uintptr_t site) { return places_[site / 8 % std::size(places_)]; }

  static inline std::uint8_t places_[2048];
  static inline std::size_t given_ = 0;

  Loan loans_[kSize];
};

inline constinit Loans Loans::none{};

}  // namespace plait
