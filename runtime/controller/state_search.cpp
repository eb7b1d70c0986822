#include "controller/state_search.hpp"

#include <algorithm>

#include "detectors/system_calls.hpp"
#include "memory/counters.hpp"
#include "model/fingerprint.hpp"
#include "model/inspection.hpp"

namespace plait {
namespace {

// A run of steps with no choice is saved this often, so that a cycle in it is found.
constexpr std::uint32_t kMostForcedSteps = 60;

int first_free_descriptor() { return Descriptor(dup(STDOUT_FILENO)).number(); }

}  // namespace

StateSearch::StateSearch(Runner& runner, Channel& channel, const Options& options, bool takes_private_steps)
    : runner_(runner),
      stage_(runner.stage()),
      channel_(channel),
      options_(options),
      takes_private_steps_(takes_private_steps),
      store_(*runner.snapshot(), stage_.slots),
      first_free_descriptor_(first_free_descriptor()) {}

StateSearch::Report StateSearch::run() {
  stage_.pauser = this;
  const Outcome& outcome = runner_.run(*this);
  // The watchdog takes the execution over, and ends it.
  if (std::exchange(stage_.pauser, nullptr) == nullptr) arrive_at_end();
  report_.complete &= !outcome.overran;
  if (report_.complete && !report_.found && !stage_.rules.endless && !report_.used_view) {
    if (const std::optional<std::uint32_t> trap = find_trap()) report_.trap = path_to(*trap);
  }
  return std::move(report_);
}

std::uint32_t StateSearch::answer(std::uint32_t count) {
  if (answered_ == answers_.size()) answers_.push_back({0, count});
  return answers_[answered_++].taken;
}

// Starting, going on after a spawn, and finishing a join touch nothing that other threads do, so such a step
// can be taken at once. Not at a saved state, though, or a loop of them would shut the other threads out.
ThreadId StateSearch::private_step(const Scene& scene) const {
  if (!takes_private_steps_ || forced_steps_ == 0) return ThreadId::none;
  for (const ThreadId id : scene.runnable) {
    const Op op = scene.pending(id).op;
    if (op == Op::start || op == Op::spawn || op == Op::join) return id;
  }
  return ThreadId::none;
}

ThreadId StateSearch::pick(const Scene& scene) {
  if (const ThreadId id = private_step(scene); id != ThreadId::none) return id;
  const std::uint32_t count = scene.runnable.size();
  return scene.runnable.at(count > 1 ? answer(count) : 0);
}

std::uint32_t StateSearch::choose(const Scene& /*scene*/, Choice /*choice*/, std::uint32_t count) {
  forced_steps_ = kMostForcedSteps;
  return answer(count);
}

bool StateSearch::wants_pause(const Scene& scene) {
  return ++forced_steps_ > kMostForcedSteps ||
         (scene.runnable.size() > 1 && private_step(scene) == ThreadId::none);
}

bool StateSearch::paused(Execution& execution) {
  const bool made_system_calls = system_calls::disarm();
  if (counters::present) counters::pass_to_controller();
  ++report_.transitions;
  const std::uint64_t memory =
      (current_ != kNone ? nodes_[current_].memory : 0) + store_.compare(stage_.slots_used);
  report_.steps += execution.scene().steps - (current_ != kNone ? nodes_[current_].steps : 0);
  if (execution.has_ended()) {
    arrive_at_end();
  } else {
    arrive(execution, memory);
  }
  if (made_system_calls || stage_.outcome.used_kernel) check_kernel();
  if (!may_go_on()) return false;
  store_.undo();
  if (!choose_next()) return false;
  answered_ = forced_steps_ = 0;
  channel_.journal.begin(runner_.stage().rules);
  channel_.journal.beat();
  channel_.executions.store(report_.transitions, std::memory_order_relaxed);
  channel_.states.store(report_.states, std::memory_order_relaxed);
  system_calls::arm();
  return true;
}

void StateSearch::arrive(Execution& execution, std::uint64_t memory) {
  const std::optional<std::uint64_t> view = hash_view(execution);
  if (view) {
    report_.used_view = true;
    // The view may have written to memory, if only to its own locks.
    memory = (current_ != kNone ? nodes_[current_].memory : 0) + store_.compare(stage_.slots_used);
  }
  std::uint32_t& number =
      seen_[view ? fingerprint_of_view(execution, *view) : fingerprint(execution, memory)];
  const std::uint64_t steps = execution.scene().steps;
  const bool is_new = number == HashIndex::kAbsent;
  if (is_new) {
    number = static_cast<std::uint32_t>(report_.states++);
    nodes_.emplace_back();
  }
  if (!stage_.rules.endless && current_ != kNone) edges_.emplace_back(number, current_);
  if (!is_new && nodes_[number].steps <= steps) return;
  nodes_[number] = {current_, steps, memory, channel_.journal.decisions(), store_.save()};
  frontier_[steps].push_back(number);
}

void StateSearch::arrive_at_end() {
  const Outcome& outcome = stage_.outcome;
  report_.completed += outcome.ending == Ending::completed ? 1 : 0;
  report_.cut |= outcome.ending == Ending::cut && !outcome.beyond;
  count_if_beyond(outcome, report_.beyond);
  if (!stage_.rules.endless && current_ != kNone) edges_.emplace_back(kNone, current_);
  const bool is_shorter = !report_.found || outcome.steps < report_.found->outcome.steps;
  if (outcome.ending != Ending::error && (!outcome.is_failure() || !is_shorter)) return;
  std::vector<Decision> decisions = path_to(current_);
  decisions.append_range(channel_.journal.decisions());
  report_.found = {{stage_.rules, std::move(decisions)}, outcome, std::string(name())};
}

void StateSearch::check_kernel() {
  const bool is_unchanged = !stage_.outcome.used_kernel && !stage_.outcome.irreversible &&
                            first_free_descriptor() == first_free_descriptor_ && !stage_.kernel.restore();
  if (is_unchanged || report_.found) return;
  report_.found = {{stage_.rules, {}}, {{Ending::error}, kRefusal}};
}

bool StateSearch::may_go_on() {
  const Outcome& outcome = stage_.outcome;
  // Time and invariants can tell when even a private step is taken.
  report_.took_too_many = takes_private_steps_ && (outcome.timed || outcome.inspects);
  if (report_.took_too_many) return false;
  report_.out_of_memory = SharedMemory::bytes_in_use() > options_.memory_limit;
  const bool has_budget = options_.executions == 0 || report_.transitions < options_.executions;
  return has_budget && !report_.out_of_memory && !channel_.journal.stop_requested() &&
         outcome.wanted == Refinements{} &&
         (!report_.found || report_.found->outcome.ending != Ending::error);
}

// Moves on to the next answers from this state, or to the nearest state that has yet to be expanded.
bool StateSearch::choose_next() {
  while (!answers_.empty() && answers_.back().taken + 1 == answers_.back().count) answers_.pop_back();
  if (!answers_.empty()) {
    ++answers_.back().taken;
    return true;
  }
  for (; !frontier_.empty(); frontier_.erase(frontier_.begin())) {
    auto& [steps, numbers] = *frontier_.begin();
    if (report_.found && steps >= report_.found->outcome.steps) return false;
    report_.depth = steps;
    while (!numbers.empty()) {
      current_ = numbers.front();
      numbers.pop_front();
      // A shorter way to it has been found since.
      if (nodes_[current_].steps != steps) continue;
      store_.check_out(std::exchange(nodes_[current_].state, {}));
      return true;
    }
  }
  report_.complete = true;
  return false;
}

std::vector<Decision> StateSearch::path_to(std::uint32_t node) const {
  std::vector<Decision> path;
  for (; node != kNone; node = nodes_[node].parent) {
    path.insert(path.end(), nodes_[node].decisions.rbegin(), nodes_[node].decisions.rend());
  }
  std::ranges::reverse(path);
  return path;
}

std::optional<std::uint32_t> StateSearch::find_trap() {
  std::ranges::sort(edges_);
  std::vector<bool> can_end(nodes_.size());
  for (std::vector<std::uint32_t> open{kNone}; !open.empty();) {
    const std::uint32_t target = open.back();
    open.pop_back();
    for (auto edge = std::ranges::lower_bound(edges_, std::pair(target, 0U));
         edge != edges_.end() && edge->first == target; ++edge) {
      if (!can_end[edge->second]) open.push_back(edge->second);
      can_end[edge->second] = true;
    }
  }
  const auto trap = std::find(can_end.begin(), can_end.end(), false);
  return trap != can_end.end() ? std::optional<std::uint32_t>(trap - can_end.begin()) : std::nullopt;
}

}  // namespace plait
