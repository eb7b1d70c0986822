#include "strategies/lock_cycles.hpp"

#include <algorithm>

namespace plait {

bool LockCycles::begin() {
  order_.find_cycles();
  for (std::vector<std::uintptr_t>& locks : held_) locks.clear();
  held_.resize(std::max<std::size_t>(held_.size(), 1));
  current_ = ThreadId::first;
  return Delayer::begin();
}

bool LockCycles::would_close_in(const Scene& scene, ThreadId id) const {
  const Pending& step = scene.pending(id);
  return step.op == Op::lock && std::ranges::any_of(held_[index(id)], [&](std::uintptr_t held) {
           return order_.is_on_cycle({held, step.object});
         });
}

ThreadId LockCycles::pick(const Scene& scene) {
  held_.resize(std::max<std::size_t>(held_.size(), scene.thread_count()));
  current_ = has_cycle() && !should_relent(scene)
                 ? any_unless(scene, [&](ThreadId id) { return would_close_in(scene, id); })
                 : any_allowed(scene);
  let_go(current_);
  return current_;
}

void LockCycles::touch(std::uintptr_t object, Access access) {
  std::vector<std::uintptr_t>& locks = held_[index(current_)];
  if (access == Access::release) std::erase(locks, object);
  if (access != Access::acquire) return;
  for (const std::uintptr_t held : locks) order_.add({held, object});
  locks.push_back(object);
}

}  // namespace plait
