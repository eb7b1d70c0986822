#include "controller/runner.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

#include "detectors/sanitizer_reports.hpp"
#include "detectors/signals.hpp"
#include "detectors/system_calls.hpp"
#include "detectors/terminate.hpp"
#include "detectors/watchdog.hpp"
#include "execution/execution.hpp"
#include "execution/library_traps.hpp"
#include "memory/counters.hpp"
#include "memory/modules.hpp"
#include "memory/sanitizer.hpp"
#include "model/process.hpp"
#include "shims/imports.hpp"
#include "support/error.hpp"

namespace plait {
namespace {

// What the reset costs, in steps.
constexpr std::uint64_t kExecutionWork = 40;
constexpr std::uint64_t kPageWork = 3;
constexpr std::uint64_t kKernelWork = 1000;
constexpr std::uint64_t kScanWork = 4000;
constexpr std::uint64_t kForkWork = 20'000;

// The C library calls exit() directly from err() and error(), past the shim.
void on_real_exit(int status, void* /*unused*/) {
  if (running != nullptr) exit_program(std::exchange(running, nullptr)->execution, status);
}

}  // namespace

Runner::Runner(const Program& program, const Rules& rules, Channel& channel, Reset reset)
    : program_(program),
      channel_(channel),
      reset_(reset),
      stage_{program_, slots_, kernel_, channel.journal, rules} {
  map_fixed(layout::kScratch, Mapping::writable);
  catch_crashes(reset == Reset::debugged);
  watch_terminate();
  if (program.hooks) reroute_imports(program);
  if (counters::present) hide_counters();
  on_exit(on_real_exit, nullptr);
  if (reset == Reset::debugged) {
    running.exclude_other_threads();
    return;
  }
  stage_.new_files.guard_open_files(kernel_.descriptors(), program.began);
  watch_for_stalls();
  // A proof must say if any execution entered a library, and one fault is enough to show that.
  if (program.uses_libraries && reset != Reset::none) library_traps::set();
  if (reset == Reset::fast) {
    if (!sanitizer::checks_addresses) snapshot_ = Snapshot::take(slots_);
    if (snapshot_ == nullptr) reset_ = Reset::fork;
  }
  if (snapshot_ != nullptr) {
    system_calls::start_watching();
    prelude_.save_in(*snapshot_);
  }
  trap_cycle_counter();
}

bool Runner::has_loaded_code_without_hooks(Execution& execution) const {
  return libraries_ever_loaded() - libraries_ > execution.hooked_code().size() - program_.hooked_code.size();
}

// Those of an execution that reached its end are the program's to keep, and a debugger's user may want a
// look.
void Runner::clear_new_files() {
  stage_.outcome.removed_files =
      stage_.new_files.finish(stage_.outcome.ending != Ending::completed && reset_ != Reset::debugged);
}

// After a switch the processor guesses each return wrong.
[[gnu::always_inline]] inline void Runner::execute(Strategy& strategy) {
  stage_.strategy = &strategy.decider();
  stage_.journal.begin(stage_.rules);
  stage_.journal.beat();
  Execution& execution = prelude_.begin_execution(run_program);
  if (!execution.has_ended()) execution.proceed();
  made_system_calls_ = system_calls::disarm();
  if (program_.uses_libraries && made_system_calls_)
    stage_.outcome.opaque |= has_loaded_code_without_hooks(execution);
  if (stage_.new_files.knows_anything()) clear_new_files();
  if (counters::present) stage_.outcome.work += counters::pass_to_controller();
  strategy.end(execution.scene(), stage_.outcome);
}

void Runner::execute_in_fork(Strategy& strategy) {
  const Slots slots = slots_;
  const pid_t child = _Fork();
  if (child < 0) throw_system_error("cannot fork an execution");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    channel_.executing = getpid();
    sanitizer::listen();
    execute(strategy);
    channel_.executing = 0;
    _exit(0);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (channel_.executing != 0) {
    // The worker ends as the execution did, and the controller draws the conclusions.
    if (!WIFSIGNALED(status)) _exit(WEXITSTATUS(status));
    std::signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
  }
  slots_ = slots;
  kernel_.restore();
  stage_.outcome.work += kForkWork;
}

[[gnu::always_inline]] inline void Runner::put_back() {
  std::uint64_t work = kExecutionWork;
  const bool loaded_library = made_system_calls_ && libraries_ever_loaded() != libraries_;
  const bool had_new_mappings = made_system_calls_ && kernel_.restore();
  work += snapshot_->restore(stage_.slots_used, made_system_calls_) * kPageWork;
  // A control block made after the program loaded a library would still know of that library.
  if (loaded_library && slots_.size() > slots_before_) {
    snapshot_->keep_only(slots_before_);
    slots_.keep_only(slots_before_);
  }
  stage_.outcome.work += work + (made_system_calls_ ? kKernelWork : 0) + (had_new_mappings ? kScanWork : 0);
}

const Outcome& Runner::run(Strategy& strategy) {
  if (reset_ == Reset::fork) {
    execute_in_fork(strategy);
    return stage_.outcome;
  }
  slots_before_ = slots_.size();
  execute(strategy);
  if (snapshot_ != nullptr && !is_spoilt()) put_back();
  return stage_.outcome;
}

}  // namespace plait
