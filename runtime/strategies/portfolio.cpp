#include "strategies/portfolio.hpp"

#include <algorithm>

namespace plait {
namespace {

// What an execution costs besides its steps.
constexpr double kExecutionWork = 100;
// These first ones count alike, so that the members whose executions are dear get their early tries too.
constexpr std::uint64_t kEvenExecutions = 300;

}  // namespace

Portfolio::Portfolio(std::string name, std::vector<Member> members, std::function<bool()> convinces,
                     std::uint64_t cross_checks)
    : name_(std::move(name)),
      members_(std::move(members)),
      convinces_(std::move(convinces)),
      cross_checks_(cross_checks) {}

bool Portfolio::begin() {
  while (!diverged_at()) {
    if (proof_.complete && !convinces_()) proof_ = {};
    if (proof_.complete && cross_checks_left_-- == 0) return false;
    current_ = &*std::ranges::min_element(members_, {}, [](const Member& member) {
      return std::pair(member.retired, member.head_start > 0 ? -1 : member.used);
    });
    if (current_->retired) return false;
    if (current_->strategy->begin()) return true;
    current_->retired = true;
    if (const Proof proof = current_->strategy->proof(); proof.complete && !proof_.complete) {
      proof_ = proof;
      cross_checks_left_ = proof.reduced ? cross_checks_ : 0;
    }
  }
  return false;
}

void Portfolio::end(const Scene& scene, const Outcome& outcome) {
  current_->strategy->end(scene, outcome);
  // A watcher pays for every thread at every step.
  const double watching = decider().watches() ? 2 + (scene.thread_count() / 16.0) : 1;
  const double work = (static_cast<double>(outcome.steps) * watching) + kExecutionWork;
  if (current_->head_start > 0) {
    current_->head_start -= work;
  } else {
    current_->used += (++executions_ <= kEvenExecutions ? kExecutionWork : work) / current_->weight();
  }
}

void Portfolio::forget() {
  proof_ = {};
  const double most = std::ranges::min_element(members_, {}, [](const Member& member) {
                        return std::pair(member.retired, member.used);
                      })->used;
  for (Member& member : members_) {
    member.strategy->forget();
    if (std::exchange(member.retired, false)) member.used = most;
  }
}

std::optional<std::uint64_t> Portfolio::diverged_at() const {
  return current_ != nullptr ? current_->strategy->diverged_at() : std::nullopt;
}

std::optional<double> Portfolio::progress() const {
  return members_.front().retired ? std::nullopt : members_.front().strategy->progress();
}

}  // namespace plait
