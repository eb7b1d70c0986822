// A small random generator whose answers, unlike those of <random>'s distributions, are the same everywhere.
#pragma once

#include <bit>
#include <cstdint>

#include "support/hash.hpp"

namespace plait {

class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(mix(seed, 0)) {}

  std::uint64_t next() {
    state_ += 0xa0761d6478bd642f;
    const __uint128_t product = __uint128_t{state_} * (state_ ^ 0xe7037ed1a0b428db);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }

  // Uniform in [0, count).
  template <class Count>
  Count below(Count count) {
    std::uint64_t luck = next();
    return static_cast<Count>(take_below(luck, static_cast<std::uint64_t>(count)));
  }

  // The same from a number that next() gave. What is left in it serves again, with log2(count) fewer bits.
  static std::uint64_t take_below(std::uint64_t& luck, std::uint64_t count) {
    const auto taken = static_cast<std::uint64_t>((__uint128_t{luck} * count) >> 64);
    luck *= count;
    return taken;
  }

  bool one_in(std::uint64_t count) { return below(count) == 0; }

  // In [1, most], with every order of magnitude about as likely.
  std::uint64_t any_scale(std::uint64_t most) {
    const std::uint64_t ceiling = std::uint64_t{1} << below(std::bit_width(most) + 1);
    return 1 + below(ceiling < most ? ceiling : most);
  }

 private:
  std::uint64_t state_;
};

}  // namespace plait
