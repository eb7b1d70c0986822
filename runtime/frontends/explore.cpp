// plait::explore and PLAIT_TEST: a search of one function, from inside a running program.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <mutex>
#include <plait/detail/runtime.hpp>

#include "controller/delivery.hpp"
#include "controller/host.hpp"
#include "controller/investigation.hpp"
#include "controller/slice.hpp"
#include "controller/supervisor.hpp"
#include "corpus/folder.hpp"
#include "corpus/token.hpp"
#include "execution/execution.hpp"
#include "frontends/replay_command.hpp"
#include "memory/counters.hpp"
#include "memory/sanitizer.hpp"
#include "model/mocks.hpp"
#include "options/table.hpp"
#include "shims/notices.hpp"
#include "support/error.hpp"
#include "support/shell.hpp"

namespace plait::detail {
namespace {

// Workers live at fixed addresses, so one search runs at a time.
std::mutex searching;
std::uint64_t searches = 0;
int tests_searched = 0;
int tests_begun_in_run = 0;
int seed_of_run = 0;
bool has_delivered_failure = false;

void take_notices(const Request& request, Program& program) {
  Notices seen;
  notices = &seen;
  if (request.framework.function != nullptr) request.framework.function(request.framework.object);
  const std::uint64_t atomics_before = seen.atomics;
  if (request.canary != nullptr) request.canary();
  notices = nullptr;
  program.quiet_mutexes = seen.mutexes;
  framework_mutex_makers = seen.mutex_makers;
  if (request.canary == nullptr || seen.atomics - atomics_before >= kCanaryOperations) return;
  throw Error(
      "This code was built for Plait's hooks, but its atomics do not reach Plait. The usual causes: "
      "link-time optimisation, -fsanitize=thread on the link line, or an object file without hooks that is "
      "linked first and supplies the inline functions of <atomic>.");
}

void prepare(const Request& request, const std::vector<std::string>& arguments, Case& subject) {
  apply_overrides(subject.options, arguments);
  // A token from outside is for the one call of explore() that it came from.
  Text& replay = subject.options.replay;
  if (request.test.size == 0 && replay.data != request.options.replay.data &&
      (load_token(view_of(replay)).search != subject.search || !awaited_test().empty())) {
    replay = request.options.replay;
    subject.options.break_at = request.options.break_at;
  }
  validate(subject.options);
  check_destinations(subject.options);
  survey_process(subject.program);
  take_notices(request, subject.program);
}

// A file that a flag or a variable names is for every search, and a pass must not take a failure's place in
// it.
Options destinations(Options options, const Options& own, Verdict verdict) {
  const bool passed = exit_status(verdict) == 0;
  has_delivered_failure |= !passed;
  for (Text Options::* const file : {&Options::json, &Options::html, &Options::chrome_trace}) {
    if (std::error_code ignored; passed && has_delivered_failure &&
                                 (options.*file).data != (own.*file).data &&
                                 !std::filesystem::is_directory(view_of(options.*file), ignored))
      options.*file = {};
  }
  return options;
}

}  // namespace

void place_test(int tests_begun, int random_seed) {
  tests_begun_in_run = tests_begun;
  seed_of_run = random_seed;
}

void show_mock(const void* mock, std::size_t size, bool (*verify)(void*)) {
  if (notices != nullptr && notices->newest_mutex != 0)
    mocks::learn(notices->newest_mutex, {address_of(mock), address_of(mock) + size}, verify);
}

void explore(const Request& request, const Receiver& receiver) {
  if (running != nullptr) {
    std::exchange(running, nullptr)
        ->execution.refuse(
            "A search cannot start inside an execution. Run a binary that has Plait tests directly, not with "
            "`plait run`.");
  }
  const std::lock_guard lock(searching);
  const std::vector<std::string> arguments = process_arguments();
  const std::string test(view_of(request.test));
  const bool is_awaited = !test.empty() && test == awaited_test();
  if (!test.empty() && !is_awaited && !awaited_test().empty()) {
    // With no execution completed, this makes GoogleTest show it as skipped.
    receiver.summary(receiver.object, {.verdict = Verdict::passed, .report = ""});
    receiver.observation(receiver.object, "skipped", "plait: The token is for a later test.", 1);
    return;
  }
  const TestPlace place{test, !test.empty() && tests_begun_in_run > ++tests_searched, seed_of_run};
  Case subject{{request.body.function, request.body.object, true},
               request.options,
               test.empty() ? shell_word(arguments.at(0)) : test};
  subject.search = test.empty() ? searches++ : 0;
  subject.name = test.empty() ? search_name(arguments, subject.search) : test;
  subject.replay_command = [&](const std::string& token) {
    return replay_command(arguments, place, subject.options, token);
  };
  Findings findings{subject.subject};
  bool in_place = false;
  try {
    prepare(request, arguments, subject);
    if (serve_campaign(subject)) {
      if (test.empty()) end_slice();
      // GoogleTest goes on to tear its suite and its environments down.
      receiver.summary(receiver.object, {.verdict = Verdict::passed, .report = ""});
      return;
    }
    in_place = replays_in_place(subject.options);
    findings = investigate(subject);
  } catch (const Error& error) {
    findings.error = error.what();
  }
  if (!test.empty() && subject.options.replay.size != 0 && !findings.failure)
    start_again_with_earlier_tests(arguments, test);
  // GoogleTest's own status would say that the replay had failed, when it could not be run.
  const bool misfit = findings.verdict == Verdict::error && !test.empty() &&
                      subject.options.replay.data != request.options.replay.data;
  const bool ends_here =
      in_place || misfit || is_awaited || sanitizer::survey().has_value() || was_interrupted();
  const Delivery delivery =
      deliver(findings, destinations(subject.options, request.options, findings.verdict),
              ends_here && wants_colour(STDOUT_FILENO));
  if (ends_here) {
    std::fputs(delivery.text.c_str(), stdout);
    counters::write_files();
    if (was_interrupted()) end_as_interrupted();
    std::fflush(nullptr);
    _exit(exit_status(findings.verdict));
  }
  const Failure* failure = findings.failure ? &*findings.failure : nullptr;
  receiver.summary(
      receiver.object,
      {findings.verdict, findings.executions, findings.completed, findings.steps, findings.states.value_or(0),
       findings.seconds, failure != nullptr ? Text(name_of(failure->kind)) : Text(),
       failure != nullptr ? Text(failure->token) : Text(), delivery.text, delivery.json});
  for (const auto& [label, values] : findings.observations) {
    for (const auto& [value, count] : values) receiver.observation(receiver.object, label, value, count);
  }
}

}  // namespace plait::detail
