#include "strategies/guided.hpp"

namespace plait {
namespace {

// Past either, it starts afresh, so that memory stays flat however long the search.
constexpr std::size_t kMostStates = 1 << 15;
constexpr std::size_t kMostKeptAnswers = 1 << 21;
constexpr int kTournament = 8;
// A state takes a look at every thread, so with many of them only some steps have one.
constexpr std::uint32_t kThreadsPerStride = 32;

}  // namespace

std::uint64_t abstract_state(const Scene& scene) {
  std::uint64_t sum = 0;
  for (std::uint32_t i = 0; i < scene.thread_count(); ++i) {
    sum += mix(scene.threads[i]->position(), scene.runnable.contains(ThreadId{i}) ? 1 : 0);
  }
  return sum;
}

bool Guided::begin() {
  if (states_.size() > kMostStates || kept_answers_ > kMostKeptAnswers) forget();
  start_ = {};
  if (!states_.empty() && !random().one_in(32)) {
    State* rarest = &states_[random().below(states_.size())];
    for (int i = 1; i < kTournament; ++i) {
      State& other = states_[random().below(states_.size())];
      if (other.visits < rarest->visits) rarest = &other;
    }
    rarest->visits += 2;
    start_ = *rarest;
  }
  last_step_ = endless_ ? start_.steps + 32 + random().any_scale(512) : ~std::uint64_t{0};
  if (answers_.use_count() != 1) answers_ = std::make_shared<Answers>();
  answers_->clear();
  uses_habits_ = random().one_in(2);
  habits_.begin();
  return Sampler::begin();
}

void Guided::visit(const Scene& scene) {
  const auto [entry, is_new] = places_.try_emplace(abstract_state(scene), states_.size());
  if (is_new) states_.emplace_back();
  State& state = states_[entry->second];
  ++state.visits;
  if (is_new || scene.steps < state.steps) state = {answers_, answers_->size(), scene.steps, state.visits};
  if (is_new && endless_) last_step_ = std::max(last_step_, scene.steps + 32);
}

ThreadId Guided::pick(const Scene& scene) {
  ThreadId chosen = ThreadId::none;
  if (is_following()) {
    chosen = ThreadId{(*start_.answers)[answers_->size()]};
  } else if (scene.steps > last_step_) {
    return ThreadId::none;
  } else if (scene.steps % (1 + (scene.thread_count() / kThreadsPerStride)) == 0 &&
             scene.runnable.has_several() && states_.size() <= kMostStates) {
    visit(scene);
  }
  if (chosen == ThreadId::none || !scene.runnable.contains(chosen)) {
    chosen = uses_habits_ ? habits_.pick(scene) : any_allowed(scene);
  }
  answers_->push_back(index(chosen));
  return chosen;
}

Forecast Guided::forecast(const Scene& scene) {
  if (is_following()) return {.next = ThreadId{(*start_.answers)[answers_->size()]}};
  return uses_habits_ ? habits_.forecast(scene) : Sampler::forecast(scene);
}

std::uint32_t Guided::choose(const Scene& scene, Choice choice, std::uint32_t count) {
  std::uint32_t answer = is_following() ? (*start_.answers)[answers_->size()] : count;
  if (answer >= count)
    answer = uses_habits_ ? habits_.choose(scene, choice, count) : Sampler::choose(scene, choice, count);
  answers_->push_back(answer);
  return answer;
}

void Guided::end(const Scene& /*scene*/, const Outcome& outcome) {
  endless_ |= outcome.is_endless();
  if (answers_.use_count() > 1) kept_answers_ += answers_->capacity();
}

void Guided::forget() {
  states_.clear();
  places_.clear();
  kept_answers_ = 0;
}

void Guided::forgo_luck() {
  Sampler::forgo_luck();
  habits_.forgo_luck();
}

}  // namespace plait
