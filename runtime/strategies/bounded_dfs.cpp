#include "strategies/bounded_dfs.hpp"

#include <algorithm>
#include <string>

namespace plait {

BoundedDfs::BoundedDfs(std::uint64_t preemptions, std::uint64_t delays, Share share)
    : most_preemptions_(preemptions), most_delays_(delays), share_(share) {}

// The level is a number of preemptions if those are bounded, and otherwise of delays.
std::uint64_t BoundedDfs::last_level() const {
  return most_preemptions_ != kUnbounded ? most_preemptions_ : most_delays_;
}
std::uint64_t BoundedDfs::preemptions_left() const {
  return most_preemptions_ != kUnbounded ? level_ - preemptions_ : kUnbounded;
}
std::uint64_t BoundedDfs::delays_left() const {
  return (most_preemptions_ != kUnbounded ? most_delays_ : level_) - delays_;
}
std::uint64_t BoundedDfs::stretch() const {
  return last_level() == kUnbounded ? 24 * (level_ + 1) : kUnbounded;
}

bool BoundedDfs::begin() {
  if (finished_ || diverged_at_) return false;
  while (!path_.empty() && path_.back().taken + 1 >= path_.back().count) path_.pop_back();
  if (!path_.empty()) {
    ++path_.back().taken;
  } else if (started_) {
    finished_ = !pruned_ || level_ == last_level();
    if (finished_) return false;
    ++level_;
    pruned_ = false;
  }
  started_ = true;
  depth_ = preemptions_ = delays_ = 0;
  departed_ = false;
  natural_.begin();
  return true;
}

std::uint32_t BoundedDfs::answer(const Scene& scene, std::uint32_t count, std::uint64_t affordable) {
  if (depth_ == path_.size()) {
    const std::uint32_t allowed =
        depth_ >= stretch() ? 1
                            : static_cast<std::uint32_t>(std::min<std::uint64_t>(count - 1, affordable)) + 1;
    const bool is_mine = departed_ || share_.owns(depth_);
    pruned_ |= is_mine && allowed < count;
    path_.push_back({0, is_mine ? allowed : 1, scene.checksum});
  }
  const Node& node = path_[depth_++];
  departed_ |= node.taken != 0;
  if (node.checksum == scene.checksum && node.taken < count) return node.taken;
  diverged_at_ = scene.steps;
  return kAbandon;
}

ThreadId BoundedDfs::pick(const Scene& scene) {
  if (endless_ && last_level() == kUnbounded && depth_ > 8 * stretch()) return ThreadId::none;
  natural_.advance(scene);
  const bool free = natural_.gives_way(scene);
  const std::uint32_t taken =
      answer(scene, scene.runnable.size(), free || preemptions_left() > 0 ? delays_left() : 0);
  if (taken == kAbandon) return ThreadId::none;
  delays_ += taken;
  preemptions_ += taken != 0 && !free ? 1 : 0;
  return natural_.order(scene, taken + 1)[taken];
}

std::uint32_t BoundedDfs::choose(const Scene& scene, Choice choice, std::uint32_t count) {
  // Any other value of plait::choose is one departure, however far from 0.
  const bool is_value = choice == Choice::value;
  const std::uint32_t taken =
      answer(scene, count, is_value && delays_left() > 0 ? kUnbounded : delays_left());
  if (taken != kAbandon) delays_ += is_value ? std::min(taken, 1U) : taken;
  return taken;
}

void BoundedDfs::end(const Scene& scene, const Outcome& outcome) {
  endless_ |= outcome.is_endless();
  if (depth_ < path_.size() && outcome.ending == Ending::completed) diverged_at_ = scene.steps;
}

void BoundedDfs::forget() {
  path_.clear();
  level_ = 0;
  pruned_ = started_ = finished_ = false;
}

Proof BoundedDfs::proof() const {
  // Beside a reduced search that is shared out along other lines, its own share proves nothing.
  Proof proof{finished_ && (share_.is_all() || last_level() != kUnbounded)};
  if (pruned_ && most_preemptions_ != kUnbounded)
    proof.bounds.push_back("preemptions: at most " + std::to_string(most_preemptions_));
  if (pruned_ && most_delays_ != kUnbounded)
    proof.bounds.push_back("delays: at most " + std::to_string(most_delays_));
  return proof;
}

std::optional<double> BoundedDfs::progress() const {
  if (level_ != last_level()) return std::nullopt;
  double done = 0;
  double share = 1;
  for (const Node& node : path_) {
    share /= node.count;
    done += share * node.taken;
  }
  return done;
}

}  // namespace plait
