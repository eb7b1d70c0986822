#include "strategies/pct.hpp"

#include <functional>

namespace plait {

bool Pct::begin() {
  Sampler::begin();
  std::uint64_t length = length_;
  if (length == 0)
    length =
        endless_ || random().one_in(3) ? std::min(longest_, 16 + random().any_scale(longest_)) : longest_;
  std::uint64_t depth = depth_;
  if (depth == 0)
    depth = random().one_in(2) ? 1 + random().below(5)
                               : 1 + random().any_scale(std::min<std::uint64_t>(length, 256));
  changes_.resize(std::min(depth - 1, length));
  for (std::uint64_t& change : changes_) change = 1 + random().below(length);
  std::ranges::sort(changes_, std::greater());
  // Long after its last change, an endless execution only goes round and round.
  enough_ = endless_ ? (2 * length) + 500 : ~std::uint64_t{0};
  picks_ = 0;
  priorities_.clear();
  dropped_ = 0;
  return true;
}

void Pct::drop(ThreadId id) {
  const std::size_t place = priorities_.find(0, [&](ThreadId other) { return other == id; });
  if (place < priorities_.size() - dropped_) ++dropped_;
  priorities_.move_to_end(place);
}

ThreadId Pct::pick(const Scene& scene) {
  if (++picks_ > enough_) return ThreadId::none;
  priorities_.admit(scene, random(), dropped_);
  const auto best = [&] {
    return priorities_[priorities_.find(
        0, [&](ThreadId id) { return scene.runnable.contains(id) && allows(scene, id); })];
  };
  if (should_relent(scene)) drop(scene.current);
  for (; !changes_.empty() && changes_.back() <= picks_; changes_.pop_back()) drop(best());
  return best();
}

void Pct::end(const Scene& /*scene*/, const Outcome& outcome) {
  endless_ |= outcome.ending == Ending::cut;
  // One freak execution should not spread every later one's changes thin.
  longest_ = std::max(endless_ ? longest_ : longest_ - (longest_ / 16), picks_ + 1);
}

}  // namespace plait
