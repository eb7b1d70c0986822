#include "report/story/thread_names.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <set>

#include "report/symbols/function_names.hpp"
#include "report/symbols/symbolizer.hpp"

namespace plait {
namespace {

bool is_thread_handle(dwarf::Entry variable) {
  std::optional<dwarf::Entry> type = dwarf::type_of(variable);
  std::string name = type ? without_template_arguments(dwarf::name(*type)) : "";
  return name == "thread" || name == "jthread" || name == "future";
}

// Finds `sender` in `std::thread sender(...)`. A call that spans lines belongs to its last one.
std::string variable_name(Symbolizer& symbolizer, const Stack& spawned) {
  for (const Call* call : symbolizer.calls_in(spawned)) {
    if (call->owner != Owner::user) continue;
    std::vector<dwarf::Entry> declared_here;
    for (dwarf::Entry variable : call->variables()) {
      bool here = dwarf::number(variable, DW_AT_decl_line) == static_cast<Dwarf_Word>(call->source.line);
      if (here && is_thread_handle(variable)) declared_here.push_back(variable);
    }
    return declared_here.size() == 1 ? std::string(dwarf::name(declared_here.front())) : "";
  }
  return {};
}

std::string_view outermost_function(const Location& location) {
  for (const SourceFrame& frame : location.frames | std::views::reverse) {
    std::string_view name = unqualified(frame.function);
    // Closures and the addresses of stripped code have no names to speak of.
    bool nameless =
        frame.function.starts_with("lambda") || name == "operator()" || name.find("+0x") != name.npos;
    if (!nameless) return name;
  }
  return {};
}

// For each thread, the functions that its lambda calls, or the one that it was started with.
std::vector<std::set<std::string_view>> functions_run(const Trace& trace,
                                                      const std::vector<Location>& locations) {
  std::vector<std::set<std::string_view>> functions(trace.threads.size());
  auto add = [&](std::size_t thread, StackIndex stack) {
    if (std::string_view name = outermost_function(locations[stack]); !name.empty())
      functions[thread].insert(name);
  };
  for (const Event& event : trace.events) add(event.thread, event.stack);
  for (std::size_t thread = 0; thread < functions.size(); ++thread) add(thread, trace.threads[thread].stack);
  if (trace.failing_thread) add(*trace.failing_thread, trace.failing_stack);
  return functions;
}

}  // namespace

std::vector<std::string> name_threads(const Trace& trace, const std::vector<Location>& locations,
                                      Symbolizer& symbolizer) {
  std::vector<std::set<std::string_view>> functions = functions_run(trace, locations);
  // A thread that has not run yet is taken to be like the others that were created in the same place.
  std::map<StackIndex, std::set<std::string_view>> siblings;
  for (std::size_t number = 1; number < functions.size(); ++number) {
    siblings[trace.threads[number].spawned].insert(functions[number].begin(), functions[number].end());
  }

  std::vector<std::string> names;
  for (std::size_t number = 0; number < functions.size(); ++number) {
    const TracedThread& thread = trace.threads[number];
    const auto& runs = functions[number].empty() ? siblings[thread.spawned] : functions[number];
    int line = locations[thread.spawned].innermost().line;
    std::string name = thread.name;
    if (name.empty()) name = number == 0 ? "main" : variable_name(symbolizer, trace.stacks[thread.spawned]);
    if (name.empty() && runs.size() == 1) name = *runs.begin();
    if (name.empty()) name = line == 0 ? "thread" : fmt::format("thread@{}", line);
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace plait
