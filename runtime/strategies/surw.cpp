#include "strategies/surw.hpp"

#include <algorithm>

namespace plait {

bool Surw::begin() {
  sets_ = nullptr;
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
  return Sampler::begin();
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
  if (!scene.runnable.is_small()) return pick_among_many(scene);
  free_.clear();
  for (const ThreadId id : scene.runnable) {
    if (allows(scene, id) && (id == intended_ || scene.pending(id).object != object_)) free_.push_back(id);
  }
  // If all must wait, the intended thread is waiting for one of them.
  return free_.empty() ? any_allowed(scene) : free_[random().below(free_.size())];
}

// Looking at every thread at every step would be too slow, so one that is seen to wait is taken to do so
// until it has run.
ThreadId Surw::pick_among_many(const Scene& scene) {
  if (sets_ == nullptr) sets_ = &scratch::make<Sets>();
  auto& [waiting, free] = *sets_;
  const auto waits = [&](ThreadId id) { return id != intended_ && scene.pending(id).object == object_; };
  waits(scene.current) ? waiting.add(scene.current) : waiting.remove(scene.current);
  // Most often all but the intended thread wait.
  waiting.add(intended_);
  const bool all_wait = waiting.includes(scene.runnable);
  waiting.remove(intended_);
  if (all_wait && scene.runnable.contains(intended_) && allows(scene, intended_)) return intended_;
  free.assign_difference(scene.runnable, waiting);
  while (!free.empty()) {
    const ThreadId id = any(free);
    if (!waits(id) && allows(scene, id)) return id;
    if (waits(id)) waiting.add(id);
    free.remove(id);
  }
  return any_allowed(scene);
}

ThreadId Surw::pick(const Scene& scene) {
  const ThreadId chosen = pick_among(scene);
  const Pending& step = scene.pending(chosen);
  if (step.object != 0 && step.op != Op::join && step.op != Op::unlock)
    uses_.push_back({step.object, chosen});
  if (chosen == intended_ && step.object == object_) draw_intended();
  return chosen;
}

}  // namespace plait
