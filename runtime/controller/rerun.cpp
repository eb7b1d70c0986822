#include "controller/rerun.hpp"

#include <fmt/core.h>

#include <cstring>

#include "execution/recorder.hpp"
#include "strategies/replay.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "traffic/traffic.hpp"

namespace plait {
namespace {

void run_once(const RerunPlan& plan, Channel& channel) {
  Traffic::seal_worker();
  auto& result = *new Rerun();
  auto& runner =
      *new Runner(plan.program, plan.schedule.rules, channel, plan.debugged ? Reset::debugged : Reset::none);
  Stage& stage = runner.stage();
  stage.observations = &result.observations;
  if (plan.trace_from) stage.recorder = new Recorder(result.trace, *plan.trace_from);
  stage.break_at = plan.break_at;
  stage.break_at_failure = plan.break_at_failure;
  Replay replay(plan.schedule.decisions, plan.checked, plan.landmark);
  replay.begin();
  channel.result = &result;
  result.outcome = runner.run(replay);
  if (result.outcome.trapped) result.taken_with_traps = stage.journal.schedule(stage.rules);
  result.diverged_at = replay.diverged_at();
  result.passed_landmark = replay.passed_landmark();
}

}  // namespace

Outcome death_by(int signal) {
  Outcome outcome{{Ending::failed, FailureKind::crash},
                  fmt::format("The program dies of a signal: {}.", strsignal(signal))};
  outcome.killed = true;
  return outcome;
}

Rerun rerun(const RerunPlan& plan) {
  const Worker::Job job = [&plan](Channel& channel) { run_once(plan, channel); };
  if (plan.debugged) {
    const Channel& channel = Worker::run_here(job);
    if (channel.error[0] != '\0') throw Error(channel.error);
    return *static_cast<const Rerun*>(channel.result);
  }
  const std::unique_ptr<Worker> workers[] = {std::make_unique<Worker>(job, Worker::Output::keep)};
  Worker::wait_for(workers, [] {});
  const int signal = workers[0]->fatal_signal();
  Rerun result = *static_cast<const Rerun*>(workers[0]->channel().result);
  result.trace.output = workers[0]->output();
  if (signal != 0) {
    result.outcome = death_by(signal);
    result.passed_landmark = plan.landmark == 0;
    result.trace.maps = read_file("/proc/self/maps");
  }
  return result;
}

bool matches(const Rerun& again, const Outcome& before) {
  const Outcome& now = again.outcome;
  if (again.diverged_at || now.ending != before.ending) return false;
  if (now.ending == Ending::failed && now.kind != before.kind) return false;
  return now.checksum == before.checksum || before.killed;
}

}  // namespace plait
