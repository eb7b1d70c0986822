#include "strategies/sampler.hpp"

namespace plait {

std::uint64_t Sampler::odds(std::uint64_t most) {
  return !lucky_ || random_.one_in(4) ? 0 : 1 + random_.any_scale(most);
}

bool Sampler::begin() {
  fault_odds_.reset();
  spurious_odds_.reset();
  stale_odds_.reset();
  times_out_early_ = !random_.one_in(3) && lucky_;
  slice_ = std::uint64_t{128} << random_.below(7);
  picks_ = 0;
  return true;
}

std::uint32_t Sampler::choose(const Scene& /*scene*/, Choice choice, std::uint32_t count) {
  const auto unusual = [&](std::uint64_t against) {
    return against != 0 && random_.one_in(against) ? 1 + random_.below(count - 1) : 0;
  };
  const auto drawn = [&](std::optional<std::uint64_t>& kept, std::uint64_t most) {
    return kept ? *kept : kept.emplace(odds(most));
  };
  switch (choice) {
    case Choice::spurious: return unusual(drawn(spurious_odds_, 256));
    case Choice::fault: return unusual(drawn(fault_odds_, 256));
    case Choice::read:
    case Choice::order: return unusual(drawn(stale_odds_, 64));
    case Choice::spin: return unusual(4);
    default: return random_.below(count);
  }
}

}  // namespace plait
