// plait::explore and PLAIT_TEST: a search of one function, from inside a running program.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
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
#include "memory/counters.hpp"
#include "memory/sanitizer.hpp"
#include "options/table.hpp"
#include "shims/notices.hpp"
#include "support/error.hpp"
#include "support/shell.hpp"

namespace plait::detail {
namespace {

// Workers live at fixed addresses, so one search runs at a time.
std::mutex searching;
std::uint64_t searches = 0;

std::string replay_command(std::vector<std::string> arguments, std::string_view test, const Options& options,
                           const std::string& token) {
  std::erase_if(arguments, [&](const std::string& argument) {
    const bool picks_tests = argument.starts_with("--gtest_") && !argument.starts_with("--gtest_also_run");
    return is_plait_flag(argument) || (picks_tests && !test.empty());
  });
  // A program with a main() of its own may not like flags that it does not know.
  if (test.empty()) {
    std::string variables;
    for (const auto& [option, value] : needed_to_replay(options))
      variables += fmt::format("{}={} ", option->variable(), shell_word(value));
    return fmt::format("{}PLAIT_REPLAY={} {}", variables, shell_word(token), shell_line(arguments));
  }
  arguments.push_back(fmt::format("--gtest_filter={}", test));
  for (const auto& [option, value] : needed_to_replay(options))
    arguments.push_back(fmt::format("{}={}", option->flag(), value));
  arguments.push_back("--plait_replay=" + token);
  return shell_line(arguments);
}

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
      load_token(view_of(replay)).search != subject.search) {
    replay = request.options.replay;
    subject.options.break_at = request.options.break_at;
  }
  validate(subject.options);
  check_destinations(subject.options);
  survey_process(subject.program);
  take_notices(request, subject.program);
}

}  // namespace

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
  Case subject{{request.body.function, request.body.object},
               request.options,
               test.empty() ? shell_word(arguments.at(0)) : test};
  subject.search = test.empty() ? searches++ : 0;
  subject.name = test.empty() ? search_name(arguments, subject.search) : test;
  subject.replay_command = [&](const std::string& token) {
    return replay_command(arguments, test, subject.options, token);
  };
  Findings findings{subject.subject};
  bool in_place = false;
  try {
    prepare(request, arguments, subject);
    serve_campaign(subject);
    in_place = replays_in_place(subject.options);
    findings = investigate(subject);
  } catch (const Error& error) {
    findings.error = error.what();
  }
  // GoogleTest's own status would say that the replay had failed, when it could not be run.
  const bool misfit = findings.verdict == Verdict::error && !test.empty() &&
                      subject.options.replay.data != request.options.replay.data;
  const bool ends_here = in_place || misfit || sanitizer::survey().has_value() || was_interrupted();
  const Delivery delivery = deliver(findings, subject.options, ends_here && wants_colour(STDOUT_FILENO));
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
