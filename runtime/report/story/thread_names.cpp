#include "report/story/thread_names.hpp"

#include <fmt/format.h>

#include <algorithm>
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

int declared_at(dwarf::Entry variable) {
  return static_cast<int>(dwarf::number(variable, DW_AT_decl_line).value_or(0));
}

// The last thread handle that the user's innermost call has declared by its line, unless that is ambiguous.
std::optional<dwarf::Entry> latest_handle(Symbolizer& symbolizer, const Stack& spawned) {
  std::vector<const Call*> calls = symbolizer.calls_in(spawned);
  auto call = std::ranges::find(calls, Owner::user, &Call::owner);
  if (call == calls.end()) return std::nullopt;
  std::multimap<int, dwarf::Entry, std::greater<>> handles;
  for (dwarf::Entry variable : (*call)->variables()) {
    if (is_thread_handle(variable)) handles.emplace(declared_at(variable), variable);
  }
  auto latest = handles.lower_bound((*call)->source.line);
  if (latest == handles.end() || handles.count(latest->first) > 1) return std::nullopt;
  return latest->second;
}

// Finds `sender` in `std::thread sender(...)`.
std::string variable_name(const Trace& trace, const std::vector<Location>& locations, Symbolizer& symbolizer,
                          StackIndex spawned) {
  std::optional<dwarf::Entry> handle = latest_handle(symbolizer, trace.stacks[spawned]);
  if (!handle) return {};
  const SourceFrame& place = locations[spawned].innermost();
  const int declared = declared_at(*handle);
  // A call that spans lines belongs to its last one, so an earlier variable may be this thread's too.
  auto is_its_owner = [&](const TracedThread& other) {
    const SourceFrame& created = locations[other.spawned].innermost();
    return created.file == place.file && declared <= created.line && created.line < place.line;
  };
  const std::string_view callee = unqualified(locations[spawned].callee);
  const bool constructs = callee == "thread" || callee == "jthread" || callee == "async";
  if (declared != place.line && (!constructs || std::ranges::any_of(trace.threads, is_its_owner))) return {};
  return std::string(dwarf::name(*handle));
}

std::string_view outermost_function(const Location& location) {
  for (const SourceFrame& frame : location.frames | std::views::reverse) {
    if (std::string_view name = own_name(frame.function); !name.empty()) return name;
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
    if (name.empty())
      name = number == 0 ? "main" : variable_name(trace, locations, symbolizer, thread.spawned);
    if (name.empty() && runs.size() == 1) name = *runs.begin();
    if (name.empty()) name = line == 0 ? "thread" : fmt::format("thread@{}", line);
    names.push_back(std::move(name));
  }
  return names;
}

}  // namespace plait
