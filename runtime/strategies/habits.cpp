#include "strategies/habits.hpp"

namespace plait {

bool Habits::begin() {
  Sampler::begin();
  constexpr Next kNexts[] = {Next::ring, Next::ring, Next::longest_idle, Next::any};
  constexpr Waiter kWaiters[] = {Waiter::oldest, Waiter::oldest, Waiter::newest, Waiter::any};
  next_ = kNexts[random().below(4)];
  waiter_ = kWaiters[random().below(4)];
  preemption_odds_ = random().one_in(2) ? 0 : 1 + random().any_scale(512);
  // Fixed habits soon repeat themselves, so most endless executions are best kept short.
  last_step_ = endless_ ? 500 + random().any_scale(1 << 14) : ~std::uint64_t{0};
  order_.clear();
  return true;
}

ThreadId Habits::pick(const Scene& scene) {
  if (scene.steps > last_step_) return ThreadId::none;
  const bool preempts = should_relent(scene) || (preemption_odds_ != 0 && random().one_in(preemption_odds_));
  if (!preempts && scene.runnable.contains(scene.current) && allows(scene, scene.current))
    return scene.current;
  if (next_ == Next::any) return any_allowed(scene);
  order_.admit(scene.thread_count(), random());
  if (next_ == Next::ring) return order_.next_of(allowed(scene), scene.current);
  order_.move_to_end(scene.current);
  return order_.first_of(allowed(scene));
}

std::uint32_t Habits::choose(const Scene& scene, Choice choice, std::uint32_t count) {
  if (choice != Choice::waiter || waiter_ == Waiter::any) return Sampler::choose(scene, choice, count);
  return waiter_ == Waiter::oldest ? 0 : count - 1;
}

void Habits::end(const Scene& /*scene*/, const Outcome& outcome) { endless_ |= outcome.is_endless(); }

}  // namespace plait
