#include "strategies/pct.hpp"

#include <functional>

namespace plait {

// An endless program has no length of its own, and short executions are the cheapest to try.
std::uint64_t Pct::draw_length() {
  if (!endless_ && !random().one_in(3)) return longest_;
  const std::uint64_t most =
      endless_ && !random().one_in(64) ? std::min<std::uint64_t>(longest_, 256) : longest_;
  return std::min(longest_, (endless_ ? 48 : 16) + random().any_scale(most));
}

// Most bugs are shallow, but in an endless program the depth grows with the way to the bug.
std::uint64_t Pct::draw_depth(std::uint64_t length) {
  if (random().one_in(endless_ ? 8 : 2)) return 1 + random().below(5);
  return 1 + (endless_ ? length / (2 + random().below(6))
                       : random().any_scale(std::min<std::uint64_t>(length, 256)));
}

bool Pct::begin() {
  Sampler::begin();
  const std::uint64_t length = length_ != 0 ? length_ : draw_length();
  const std::uint64_t depth = depth_ != 0 ? depth_ : draw_depth(length);
  changes_.resize(std::min(depth - 1, length));
  for (std::uint64_t& change : changes_) change = 1 + random().below(length);
  std::ranges::sort(changes_, std::greater());
  // Long after its last change, an endless execution only goes round and round.
  enough_ = endless_ ? length + (length / 4) + 32 : ~std::uint64_t{0};
  picks_ = 0;
  priorities_.clear();
  dropped_.clear();
  return true;
}

void Pct::drop(ThreadId id) {
  dropped_.add(id);
  priorities_.move_to_end(id);
}

ThreadId Pct::pick(const Scene& scene) {
  if (++picks_ > enough_) return ThreadId::none;
  priorities_.admit(scene.thread_count(), random(), dropped_);
  if (should_relent(scene)) drop(scene.current);
  const ThreadSet& able = allowed(scene);
  for (; !changes_.empty() && changes_.back() <= picks_; changes_.pop_back())
    drop(priorities_.first_of(able));
  return priorities_.first_of(able);
}

void Pct::end(const Scene& /*scene*/, const Outcome& outcome) {
  endless_ |= outcome.is_endless();
  // One freak execution should not spread every later one's changes thin.
  longest_ = std::max(endless_ ? longest_ : longest_ - (longest_ / 16), picks_ + 1);
}

}  // namespace plait
