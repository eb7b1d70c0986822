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
  dropped_ = passed_ = 0;
  sets_ = nullptr;
  return true;
}

void Pct::drop(ThreadId id) {
  const std::size_t place = priorities_.find(0, [&](ThreadId other) { return other == id; });
  if (place < priorities_.size() - dropped_) ++dropped_;
  priorities_.move_to_end(place);
  if (place < passed_) forget_passed();
}

void Pct::forget_passed() {
  passed_ = 0;
  if (sets_ != nullptr) sets_->passed.remove_all(sets_->passed);
}

// Among many threads, the search goes on from where the last one ended, unless a thread before there can run.
ThreadId Pct::best(const Scene& scene) {
  const auto can_run = [&](ThreadId id) { return scene.runnable.contains(id) && allows(scene, id); };
  if (scene.runnable.is_small()) return priorities_[priorities_.find(0, can_run)];
  if (sets_ == nullptr) sets_ = &scratch::make<Sets>();
  sets_->woken.assign_common(sets_->passed, scene.runnable);
  if (!sets_->woken.empty()) forget_passed();
  for (; !can_run(priorities_[passed_]); ++passed_) sets_->passed.add(priorities_[passed_]);
  return priorities_[passed_];
}

ThreadId Pct::pick(const Scene& scene) {
  if (++picks_ > enough_) return ThreadId::none;
  if (priorities_.size() < scene.thread_count()) forget_passed();
  priorities_.admit(scene, random(), dropped_);
  if (should_relent(scene)) drop(scene.current);
  for (; !changes_.empty() && changes_.back() <= picks_; changes_.pop_back()) drop(best(scene));
  return best(scene);
}

void Pct::end(const Scene& /*scene*/, const Outcome& outcome) {
  endless_ |= outcome.is_endless();
  // One freak execution should not spread every later one's changes thin.
  longest_ = std::max(endless_ ? longest_ : longest_ - (longest_ / 16), picks_ + 1);
}

}  // namespace plait
