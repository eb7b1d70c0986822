#include "strategies/script.hpp"

#include <algorithm>

namespace plait {
namespace {

// Keeps each step cheap when there are hundreds of threads.
constexpr std::uint32_t kMostThreadsInState = 32;

}  // namespace

ThreadId ScriptPlayer::pick_except(const Scene& scene, ThreadId held) {
  answered_ = 0;
  while (++step_ < script_.steps.size()) {
    const ThreadId id = script_.steps[step_].thread;
    if (id != held && scene.runnable.contains(id)) return id;
  }
  if (held != ThreadId::none && step_ > (2 * script_.steps.size()) + 100) return ThreadId::none;
  natural_.advance(scene);
  const std::vector<ThreadId>& order = natural_.order(scene);
  const auto other = std::ranges::find_if(order, [&](ThreadId id) { return id != held; });
  return other != order.end() ? *other : held;
}

std::uint32_t ScriptPlayer::choose(const Scene& /*scene*/, Choice choice, std::uint32_t count) {
  if (step_ >= script_.steps.size() || answered_ == script_.steps[step_].answers) return 0;
  const Decision& answer = script_.answers[script_.steps[step_].first_answer + answered_];
  if (answer.choice != choice) return 0;
  ++answered_;
  return std::min(answer.value, count - 1);
}

void ScriptWriter::prepare(Strategy& inner, std::uint64_t most_steps) {
  inner_ = &inner;
  most_steps_ = most_steps;
  script_.steps.assign(1, {});
  script_.answers.clear();
  script_.preemptions = script_.unlucky = 0;
}

ThreadId ScriptWriter::pick(const Scene& scene) {
  if (scene.steps > most_steps_) return ThreadId::none;
  const ThreadId chosen =
      inner_->watches() || scene.runnable.size() > 1 ? inner_->pick(scene) : scene.runnable.at(0);
  if (chosen == ThreadId::none) return chosen;
  std::uint64_t state = scene.thread_count();
  for (std::uint32_t i = 0; i < std::min(scene.thread_count(), kMostThreadsInState); ++i) {
    state = mix(state, scene.threads[i]->position());
  }
  const Op left_at = scene.pending(scene.current).op;
  const bool preempts = chosen != scene.current && scene.runnable.contains(scene.current) &&
                        left_at != Op::yield && left_at != Op::timeout;
  script_.steps.push_back({chosen, state, preempts, static_cast<std::uint32_t>(script_.answers.size())});
  script_.preemptions += preempts ? 1 : 0;
  script_.unlucky += scene.early.contains(chosen) ? 1 : 0;
  return chosen;
}

std::uint32_t ScriptWriter::choose(const Scene& scene, Choice choice, std::uint32_t count) {
  const std::uint32_t answer = inner_->choose(scene, choice, count);
  script_.answers.push_back({answer, choice});
  ++script_.steps.back().answers;
  const bool is_luck = choice != Choice::waiter && choice != Choice::value && choice != Choice::spin;
  script_.unlucky += is_luck && answer != 0 ? 1 : 0;
  return answer;
}

void ScriptWriter::end(const Scene& scene, const Outcome& outcome) {
  Outcome seen = outcome;
  // To the inner strategy, the bound here is the step bound of an endless program.
  if (scene.steps > most_steps_) seen.ending = Ending::cut;
  inner_->end(scene, seen);
}

}  // namespace plait
