#include "strategies/sampler.hpp"

namespace plait {

std::uint64_t Sampler::odds(std::uint64_t most) {
  return !lucky_ || random_.one_in(4) ? 0 : 1 + random_.any_scale(most);
}

bool Sampler::begin() {
  fault_odds_.reset();
  spurious_odds_ = odds(256);
  stale_odds_ = odds(64);
  times_out_early_ = lucky_ && !random_.one_in(3);
  slice_ = std::uint64_t{128} << random_.below(7);
  picks_ = 0;
  return true;
}

std::uint32_t Sampler::choose(const Scene& /*scene*/, Choice choice, std::uint32_t count) {
  const auto unusual = [&](std::uint64_t against) {
    return against != 0 && random_.one_in(against) ? 1 + random_.below(count - 1) : 0;
  };
  switch (choice) {
    case Choice::spurious: return unusual(spurious_odds_);
    case Choice::fault:
      if (!fault_odds_) fault_odds_ = odds(256);
      return unusual(*fault_odds_);
    case Choice::read:
    case Choice::order: return unusual(stale_odds_);
    case Choice::spin: return unusual(4);
    default: return random_.below(count);
  }
}

}  // namespace plait
