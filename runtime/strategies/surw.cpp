#include "strategies/surw.hpp"

#include <algorithm>

namespace plait {

bool Surw::begin() {
  left_.clear();
  // A few draws nearly always find an object that is shared, if any is.
  for (int attempt = 0; attempt < 8 && !uses_.empty(); ++attempt) {
    object_ = uses_[random().below(uses_.size())].object;
    left_.clear();
    for (const Use& use : uses_) {
      if (use.object == object_) left_.push_back(use.thread);
    }
    if (std::ranges::adjacent_find(left_, std::not_equal_to()) != left_.end()) break;
  }
  uses_.clear();
  draw_intended();
  return Delayer::begin();
}

void Surw::draw_intended() {
  intended_ = ThreadId::none;
  if (left_.empty()) return;
  std::swap(left_[random().below(left_.size())], left_.back());
  intended_ = left_.back();
  left_.pop_back();
}

ThreadId Surw::pick_among(const Scene& scene) {
  const auto has_finished = [&](ThreadId id) {
    return index(id) < scene.thread_count() && scene.pending(id).op == Op::finish;
  };
  while (intended_ != ThreadId::none && has_finished(intended_)) draw_intended();
  if (intended_ == ThreadId::none || should_relent(scene)) return any_allowed(scene);
  let_go(intended_);
  // If all must wait, the intended thread is waiting for one of them.
  return any_unless(scene,
                    [&](ThreadId id) { return id != intended_ && scene.pending(id).object == object_; });
}

ThreadId Surw::pick(const Scene& scene) {
  const ThreadId chosen = pick_among(scene);
  let_go(chosen);
  const Pending& step = scene.pending(chosen);
  if (step.object != 0 && step.op != Op::join && step.op != Op::unlock)
    uses_.push_back({step.object, chosen});
  if (chosen == intended_ && step.object == object_) draw_intended();
  return chosen;
}

}  // namespace plait
