// `plait run`: a search of a whole program, which has this library preloaded. And for programs that are
// linked with it, a second start with fixed addresses.
#include <fmt/core.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdio>
#include <span>

#include "controller/delivery.hpp"
#include "controller/host.hpp"
#include "controller/investigation.hpp"
#include "controller/slice.hpp"
#include "controller/supervisor.hpp"
#include "corpus/folder.hpp"
#include "memory/counters.hpp"
#include "memory/modules.hpp"
#include "model/process.hpp"
#include "options/table.hpp"
#include "shims/shim.hpp"
#include "support/error.hpp"
#include "support/launch.hpp"
#include "support/shell.hpp"

namespace plait {
namespace {

using Main = int (*)(int, char**, char**);
using Initialiser = void (*)(int, char**, char**);

struct Start {
  Main main = nullptr;
  int count = 0;
  char** arguments = nullptr;
  // Executables that were linked before glibc 2.34 bring a function that runs their constructors.
  Initialiser legacy = nullptr;
  Initialiser first = nullptr;
  std::span<const Initialiser> constructors;
  std::span<void (*const)()> destructors;
} start;

extern "C" int __cxa_atexit(void (*handler)(void*), void* argument, void* module);

void run_destructors(void* /*unused*/) {
  for (std::size_t i = start.destructors.size(); i-- > 0;) {
    if (!counters::is_served_by(reinterpret_cast<std::uintptr_t>(start.destructors[i])))
      start.destructors[i]();
  }
}

// The executable's constructors and exit handlers are part of each execution.
void run_main(void* /*unused*/) {
  __cxa_atexit(run_destructors, nullptr, &start);
  if (start.legacy != nullptr) {
    start.legacy(start.count, start.arguments, environ);
  } else {
    if (start.first != nullptr) start.first(start.count, start.arguments, environ);
    for (const Initialiser constructor : start.constructors) {
      if (!counters::is_served_by(reinterpret_cast<std::uintptr_t>(constructor)))
        constructor(start.count, start.arguments, environ);
    }
  }
  std::exit(start.main(start.count, start.arguments, environ));
}

std::string take_variable(const char* name) {
  const char* found = std::getenv(name);
  const std::string value = found != nullptr ? found : "";
  unsetenv(name);
  return value;
}

int explore_main(int count, char** arguments, char** /*environment*/) {
  const std::string command = take_variable(launch::kCommand);
  const std::string preload = take_variable(launch::kPreload);
  preload.empty() ? unsetenv("LD_PRELOAD") : setenv("LD_PRELOAD", preload.c_str(), 1);
  counters::needs_construction = true;
  const Module executable = loaded_modules().front();
  start.first = reinterpret_cast<Initialiser>(executable.address(DT_INIT));
  start.constructors = {pointer_to<Initialiser>(executable.address(DT_INIT_ARRAY)),
                        executable.entry(DT_INIT_ARRAYSZ) / sizeof(void*)};
  start.destructors = {pointer_to<void (*)()>(executable.address(DT_FINI_ARRAY)),
                       executable.entry(DT_FINI_ARRAYSZ) / sizeof(void*)};

  Case subject{{run_main}, {}, shell_line(std::vector<std::string>(arguments, arguments + count))};
  subject.name = program_name(std::vector<std::string>(arguments, arguments + count));
  subject.replay_command = [&](const std::string& token) {
    std::vector<std::string> words{command, "run"};
    for (const auto& [option, value] : needed_to_replay(subject.options))
      words.insert(words.end(), {fmt::format("--{}", option->name), value});
    return fmt::format("{} --replay {} -- {}", shell_line(words), shell_word(token), subject.subject);
  };
  Findings findings{subject.subject};
  try {
    apply_overrides(subject.options, {});
    // The program sees one environment, whatever the options.
    for (const Option& option : option_table()) unsetenv(option.variable().c_str());
    validate(subject.options);
    check_destinations(subject.options);
    survey_process(subject.program);
    if (serve_campaign(subject)) end_slice();
    findings = investigate(subject);
  } catch (const Error& error) {
    findings.error = error.what();
  }
  const Delivery delivery =
      deliver(findings, subject.options, wants_colour(findings.verdict == Verdict::error ? 2 : 1),
              /*wants_json=*/false);
  std::fputs(delivery.text.c_str(), findings.verdict == Verdict::error ? stderr : stdout);
  counters::write_files();
  if (was_interrupted()) end_as_interrupted();
  std::fflush(nullptr);
  _exit(exit_status(findings.verdict));
}

// A bad flag should stop a test binary before its first test.
void check_flags(int count, char** arguments) {
  try {
    Options options;
    const std::vector<std::string> words(arguments, arguments + count);
    apply_overrides(options, words);
    // Whether they go together depends on each test's own options.
    validate_each(options);
    if (options.replay.size != 0) load_token(view_of(options.replay));
  } catch (const Error& error) {
    fmt::print(stderr, "plait: {}\n", error.what());
    _exit(exit_status(Verdict::error));
  }
}

// Plait reads its flags from the kernel's copy. A main() that parses flags would refuse them.
int main_without_flags(int count, char** arguments, char** environment) {
  char** end = std::remove_if(arguments + 1, arguments + count, is_plait_flag);
  *end = nullptr;
  return start.main(static_cast<int>(end - arguments), arguments, environment);
}

bool can_search() {
  return std::ranges::any_of(loaded_modules(),
                             [](const Module& module) { return module.mentions(launch::kExploreSymbol); });
}

}  // namespace

PLAIT_SHIM(int, __libc_start_main, Main main, int count, char** arguments, Initialiser initialise,
           void (*finalise)(), void (*loader_finalise)(), void* stack_end) {
  const bool prepared = launch::undo();
  if (std::getenv(launch::kCommand) != nullptr) {
    start = {main, count, arguments, initialise};
    main = explore_main;
    initialise = [](int /*count*/, char** /*arguments*/, char** /*environment*/) {};
  } else if (can_search()) {
    if (!prepared && getauxval(AT_SECURE) == 0) {
      launch::prepare();
      execv(pointer_to<const char>(getauxval(AT_EXECFN)), arguments);
      launch::undo();
    }
    check_flags(count, arguments);
    if (std::any_of(arguments + 1, arguments + count, is_plait_flag))
      start.main = std::exchange(main, main_without_flags);
  }
  return PLAIT_REAL(__libc_start_main)(main, count, arguments, initialise, finalise, loader_finalise,
                                       stack_end);
}

}  // namespace plait
