#include "report/symbols/symbolizer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "report/symbols/function_names.hpp"

namespace plait {
namespace {

using dwarf::Entry;

SourceFrame line_at(DebugInfo& info, Entry unit, Dwarf_Addr pc) {
  SourceFrame source;
  if (Dwarf_Line* line = dwarf_getsrc_die(&unit, pc)) {
    source.file = info.path_of(unit, dwarf_linesrc(line, nullptr, nullptr));
    dwarf_lineno(line, &source.line);
  }
  return source;
}

SourceFrame call_site(DebugInfo& info, Entry inlined) {
  SourceFrame source{.line = static_cast<int>(dwarf::number(inlined, DW_AT_call_line).value_or(0))};
  std::optional<Dwarf_Word> file = dwarf::number(inlined, DW_AT_call_file);
  Entry unit;
  Dwarf_Files* files = nullptr;
  if (file && dwarf_getsrcfiles(dwarf_diecu(&inlined, &unit, nullptr, nullptr), &files, nullptr) == 0) {
    source.file = info.path_of(unit, dwarf_filesrc(files, *file, nullptr, nullptr));
  }
  return source;
}

std::vector<Call> calls_from_dwarf(Module& module, std::uintptr_t pc) {
  std::vector<Call> calls;
  DebugInfo* info = module.debug_info();
  std::optional<Entry> unit = info == nullptr ? std::nullopt : info->unit_at(module.file_address(pc));
  if (!unit) return calls;
  std::vector<Entry> scopes = info->scopes_at(module.file_address(pc));
  Call call{.source = line_at(*info, *unit, module.file_address(pc))};
  for (Entry scope : scopes | std::views::reverse) {
    call.scopes.insert(call.scopes.begin(), scope);
    if (!dwarf::is_function(scope)) continue;
    call.source.function = info->qualified_name(scope);
    calls.push_back(std::exchange(call, Call{.source = call_site(*info, scope)}));
  }
  // With -gline-tables-only, a function into which nothing was inlined has lines but no entry.
  if (calls.empty()) calls.push_back(call);
  return calls;
}

std::string name_from_symbols(const Module& module, std::uintptr_t pc) {
  if (std::optional<Symbol> symbol = module.symbol_at(pc)) return symbol->name;
  Dwarf_Addr start = 0;
  dwfl_module_info(module.handle(), {}, &start, {}, {}, {}, {}, {});
  return fmt::format("{}+{:#x}", base_name(module.path()), pc - start);
}

std::vector<Call> resolve(Module& module, std::uintptr_t pc) {
  if (module.origin().owner == Owner::plait) return {};
  std::vector<Call> calls = calls_from_dwarf(module, pc);
  if (calls.empty()) calls.emplace_back();
  for (Call& call : calls) {
    SourceFrame& source = call.source;
    if (source.function.empty()) source.function = name_from_symbols(module, pc);
    Origin origin = source.file.empty() ? origin_of_function(source.function) : origin_of_source(source.file);
    if (origin.owner == Owner::user) origin = module.origin();
    call.owner = origin.owner;
    call.module = &module;
    source.library = origin.library;
    source.function = without_test_class(std::move(source.function));
  }
  return calls;
}

// GCC splits a function in two, and describes the second part as a call of itself from its own heading.
bool is_other_half(const Call& call, const Call* inner) {
  if (inner == nullptr || inner->source.function != call.source.function || call.scopes.empty() ||
      inner->scopes.empty())
    return false;
  const auto are_equal = [&](unsigned of_call, unsigned of_heading) {
    const std::optional<Dwarf_Word> place = dwarf::number(inner->scopes.front(), of_call);
    return place && place == dwarf::number(call.scopes.front(), of_heading);
  };
  return are_equal(DW_AT_call_line, DW_AT_decl_line) && are_equal(DW_AT_call_column, DW_AT_decl_column);
}

}  // namespace

std::vector<Entry> Call::variables() const {
  std::vector<Entry> found;
  for (Entry scope : scopes)
    std::ranges::copy_if(dwarf::children(scope), back_inserter(found), dwarf::is_variable);
  return found;
}

const std::vector<Call>& Symbolizer::calls_at(std::uintptr_t pc) {
  auto [place, is_new] = calls_.try_emplace(pc);
  if (Module* module = is_new ? modules_.at(pc) : nullptr) place->second = resolve(*module, pc);
  return place->second;
}

std::vector<const Call*> Symbolizer::calls_in(const Stack& stack) {
  std::vector<const Call*> calls;
  for (const Frame& frame : stack) {
    for (const Call& call : calls_at(frame.pc)) calls.push_back(&call);
  }
  return calls;
}

Location Symbolizer::locate(const Stack& stack) {
  std::vector<const Call*> calls = calls_in(stack);
  bool has_user = std::ranges::contains(calls, Owner::user, &Call::owner);
  Owner shown = has_user ? Owner::user : Owner::library;
  Location location;
  const Call* inner = nullptr;
  for (const Call* call : calls) {
    if (call->owner == shown && !is_other_half(*call, inner)) {
      bool calls_standard = inner != nullptr && inner->source.function.starts_with("std::");
      if (location.frames.empty() && calls_standard) location.callee = inner->source.function;
      location.frames.push_back(call->source);
    } else if (call->owner == Owner::library && location.frames.empty() && !location.inside) {
      location.inside = call->source;
    }
    inner = call;
  }
  return location;
}

}  // namespace plait
