#include "controller/host.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "controller/unhooked_sources.hpp"
#include "detectors/address_sanitizer.hpp"
#include "memory/counters.hpp"
#include "memory/modules.hpp"
#include "memory/sanitizer.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/launch.hpp"
#include "support/processor.hpp"
#include "support/stop_signal.hpp"

namespace plait {
namespace {

// Plait's own descriptors have high numbers.
void allow_own_descriptors() {
  constexpr rlim_t kWanted = kFirstOwnDescriptor + 256;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= kWanted) return;
  limit.rlim_cur = std::min(kWanted, limit.rlim_max);
  if (limit.rlim_cur < kFirstOwnDescriptor + 64 || setrlimit(RLIMIT_NOFILE, &limit) != 0) {
    throw Error(fmt::format("The process may open only {} descriptors. Raise that to {} with `ulimit -n`.",
                            limit.rlim_max, kWanted));
  }
}

std::vector<std::string> libraries_called_by(std::span<const Module* const> callers,
                                             std::span<const Module> modules) {
  std::vector<std::uintptr_t> targets;
  for (const Module* caller : callers) {
    for (const Module::Import& import : caller->imports()) targets.push_back(*import.slot);
  }
  std::vector<std::string> names;
  for (const Module& module : modules) {
    if (module.is_precompiled_library() &&
        std::ranges::any_of(targets, [&](std::uintptr_t target) { return module.code.contains(target); }))
      names.push_back(module.name);
  }
  return names;
}

void survey_modules(Program& program) {
  const std::vector<Module> modules = loaded_modules();
  std::vector<const Module*> hooked;
  std::vector<std::string_view> ways_into_libraries{"dlopen"};
  for (const Module& module : modules) {
    program.makes_stacks |=
        !module.is_toolchain() && (module.mentions("makecontext") || module.mentions("make_fcontext"));
    if (module.has_hooks()) {
      hooked.push_back(&module);
    } else if (module.is_precompiled_library()) {
      program.library_code.push_back(module.code);
      ways_into_libraries.push_back(module.name);
    }
  }
  program.hooks = !hooked.empty();
  if (program.hooks && hooked.front() != &modules.front())
    program.unhooked_sources = unhooked_sources(modules.front()).names;
  for (const Module* module : hooked) {
    program.hooked_code.push_back(module->code);
    const UnhookedSources& sources = unhooked_sources(*module);
    program.unhooked_sources.append_range(sources.names);
    program.is_stripped |= sources.is_stripped;
    program.has_unseen_locks |=
        !sources.names.empty() && processor::has_compare_exchange(module->code_bytes());
    program.uses_libraries |= std::ranges::any_of(
        ways_into_libraries, [&](std::string_view name) { return module->mentions(name); });
  }
  if (program.uses_libraries) program.called_libraries = libraries_called_by(hooked, modules);
}

// libstdc++ fills a table of the classic locale as it is asked, with no synchronisation. So two threads that
// each built a std::regex would race, whatever the program did.
void fill_table_of_narrow_characters() {
  const auto classic = reinterpret_cast<const void* (*)()>(dlsym(RTLD_DEFAULT, "_ZNSt6locale7classicEv"));
  const auto facet_of = reinterpret_cast<const void* (*)(const void*)>(
      dlsym(RTLD_DEFAULT, "_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale"));
  const auto fill =
      reinterpret_cast<void (*)(const void*)>(dlsym(RTLD_DEFAULT, "_ZNKSt5ctypeIcE14_M_narrow_initEv"));
  if (classic != nullptr && facet_of != nullptr && fill != nullptr) fill(facet_of(classic()));
}

}  // namespace

std::vector<std::string> process_arguments() {
  const std::string text = read_file("/proc/self/cmdline");
  std::vector<std::string> arguments;
  for (std::size_t at = 0; at < text.size(); at += arguments.back().size() + 1)
    arguments.emplace_back(&text[at]);
  return arguments;
}

void survey_process(Program& program) {
  if (const std::optional<std::string> refusal = sanitizer::survey()) throw Error(*refusal);
  if (sanitizer::checks_addresses) sanitizer::introduce(program);
  allow_own_descriptors();
  counters::survey();
  survey_modules(program);
  // The unwinder sets itself up under pthread_once. Tracing uses it and exploring does not, so otherwise
  // the program's first exception would take different steps in each.
  _Unwind_Backtrace([](_Unwind_Context* /*frame*/, void* /*unused*/) { return _URC_END_OF_STACK; }, nullptr);
  if (program.hooks) fill_table_of_narrow_characters();
  program.host_thread = gettid();
  program.began = file_time_now();
  // An emulator has threads of its own, which the C library knows nothing of.
  program.lost_threads =
      __libc_single_threaded == 0 && !read_file("/proc/self/status").contains("Threads:\t1\n");
}

std::vector<std::string> notes_on(const Program& program) {
  std::vector<std::string> notes;
  if (sanitizer::checks_addresses) {
    notes.emplace_back(program.hooks ? "AddressSanitizer was on, so each execution was a new process."
                                     : "AddressSanitizer was on, so each execution was a new process. GCC "
                                       "cannot combine it with the hooks: built for Plait, its atomics are "
                                       "scheduling points, but data races and stale reads are not found.");
  }
  return notes;
}

std::string doubt_about_addresses() {
  return launch::has_fixed_addresses ? ""
                                     : " Or the program depends on addresses: they are random here, since "
                                       "this system refuses `personality`, as containers often do.";
}

bool wants_colour(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) != 0 && (refusal == nullptr || *refusal == '\0') &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void end_as_interrupted() {
  std::fflush(nullptr);
  stop_signal::die_of(SIGINT);
  _exit(128 + SIGINT);
}

}  // namespace plait
