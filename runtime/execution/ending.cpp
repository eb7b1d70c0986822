// The ways in which an execution ends. Its fibers are abandoned where they stand.
#include <signal.h>

#include <algorithm>
#include <utility>

#include "execution/execution.hpp"

namespace plait {

void Execution::fail(FailureKind kind, std::string message, std::uint64_t detail) {
  // Tracing an earlier failure has crashed.
  if (recorder_ != nullptr && outcome().ending == Ending::failed) end(Ending::failed);
  outcome().kind = kind;
  outcome().message = std::move(message);
  outcome().signature = mix(static_cast<std::uint64_t>(kind), detail != 0 ? detail : self_->site);
  if (recorder_ != nullptr) recorder_->blame(*this);
  end(Ending::failed);
}

void Execution::refuse(std::string why) {
  outcome().message = std::move(why);
  if (recorder_ != nullptr) recorder_->blame(*this);
  end(Ending::error);
}

void Execution::leave_recording(std::string call) {
  outcome().beyond = true;
  outcome().message = std::move(call);
  end(Ending::cut);
}

// Which places hold a thread, whichever and however many threads those are.
std::uint64_t Execution::positions_of_all() const {
  std::vector<std::uint64_t> positions;
  for (const Pending* pending : scene_.threads) {
    if (pending->op != Op::finish && pending->op != Op::join) positions.push_back(pending->position());
  }
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  return hash_bytes(positions.data(), positions.size() * sizeof positions[0]);
}

void Execution::hang(FailureKind kind, std::string message) {
  if (stage_.program.lost_threads) {
    outcome().message =
        "No thread can go on, but this process has threads that were started outside the execution, which "
        "Plait cannot run. Start them inside the test, or stop them before it.";
    end(Ending::error);
  }
  outcome().kind = kind;
  outcome().message = std::move(message);
  outcome().signature =
      mix(static_cast<std::uint64_t>(kind), kind == FailureKind::deadlock ? positions_of_all() : 0);
  end(Ending::failed);
}

// The loop may be endless, or it may wait for memory that Plait cannot see. To tell which, every other
// thread runs as far as it can, and then the loop gets another chance.
void Execution::stall() {
  Thread& self = *self_;
  outcome().stalled = true;
  if (const auto again = std::ranges::find(stalled_, &self); again != stalled_.end()) {
    stalled_.erase(again);
    ++stalls_in_vain_;
    resumed_stall_ = nullptr;
  }
  self.state = ThreadState::spinning;
  self.waits_in = Op::spin;
  bar_contenders();
  scene_.runnable.remove(self.id);
  stalled_.push_back(&self);
  const bool alone = scene_.runnable.empty() && timers_.empty() && !spinners_.any_parked();
  if (stalls_in_vain_ >= stalled_.size() || (alone && stalled_.size() == 1)) {
    fail(FailureKind::livelock, "A thread loops without ever reaching a scheduling point.", 1);
  }
  if (recorder_ != nullptr) recorder_->blame(*this);
  strategy_ = nullptr;
  watcher_ = nullptr;
  next_attention_ = 0;
  stall_ends_ = scene_.steps + 100'000;
  stage_.pauser = nullptr;
  reach(Op::spin);
  resumed_stall_ = &self;
}

void Execution::refuse_stall() {
  outcome().message =
      "A thread spins on memory that Plait cannot see, so it cannot be scheduled. Compile that code with "
      "Plait's hooks, and with no atomics in inline assembly.";
  end(Ending::error);
}

void Execution::end(Ending ending) {
  if (!stalled_.empty() && ending != Ending::failed && ending != Ending::error) refuse_stall();
  bar_contenders();
  Outcome& result = outcome();
  result.ending = ending;
  result.steps = scene_.steps;
  result.checksum = scene_.checksum;
  result.work = scene_.steps + work_;
  if (ending == Ending::failed || ending == Ending::error) {
    if (recorder_ != nullptr) recorder_->finish(*this);
    if (stage_.break_at_failure) raise(SIGTRAP);
  }
  has_ended_ = true;
  self_->fiber.switch_to<true>(stage_.worker);
  std::unreachable();
}

}  // namespace plait
