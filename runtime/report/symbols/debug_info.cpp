#include "report/symbols/debug_info.hpp"

#include <algorithm>

#include "report/symbols/function_names.hpp"

namespace plait {

using dwarf::Entry;

DebugInfo::DebugInfo(Dwarf* dwarf) {
  Dwarf_CU* unit = nullptr;
  Entry entry;
  while (dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0) add(units_, entry);
}

void DebugInfo::add(Ranges& ranges, Entry entry) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    // The linker moves the code that it discards to address 0.
    if (start != 0 && start < end) ranges.try_emplace(start, Range{end, entry});
  }
}

std::optional<Entry> DebugInfo::find(const Ranges& ranges, Dwarf_Addr pc) {
  auto after = ranges.upper_bound(pc);
  if (after == ranges.begin() || pc >= std::prev(after)->second.end) return std::nullopt;
  return std::prev(after)->second.entry;
}

void DebugInfo::index_unit_of(Entry entry) {
  if (std::ranges::find(indexed_, entry.cu) != indexed_.end()) return;
  indexed_.push_back(entry.cu);
  Entry unit;
  if (dwarf_diecu(&entry, &unit, nullptr, nullptr) != nullptr) index(unit, std::nullopt);
}

void DebugInfo::index(Entry scope, const std::optional<Entry>& parent) {
  for (Entry child : dwarf::children(scope)) {
    int tag = dwarf::tag(child);
    if (tag == DW_TAG_variable) index_global(child);
    if (tag == DW_TAG_lexical_block) index(child, parent);
    if (tag == DW_TAG_subprogram) add(functions_, child);
    if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || dwarf::is_class(child)) {
      if (parent) parents_.emplace(child.addr, *parent);
      index(child, child);
    }
  }
}

void DebugInfo::index_global(Entry variable) {
  Dwarf_Attribute location;
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &location), &operations, &count) != 0) return;
  if (count != 1) return;
  Dwarf_Addr address = operations->number;
  Dwarf_Attribute indirect;
  if (operations->atom == DW_OP_addr ||
      (operations->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, operations, &indirect) == 0 &&
       dwarf_formaddr(&indirect, &address) == 0)) {
    globals_.emplace(address, variable);
  }
}

std::vector<Entry> DebugInfo::scopes_at(Dwarf_Addr pc) {
  std::vector<Entry> scopes;
  std::optional<Entry> unit = unit_at(pc);
  if (!unit) return scopes;
  index_unit_of(*unit);
  for (std::optional<Entry> scope = find(functions_, pc); scope;) {
    scopes.push_back(*scope);
    scope.reset();
    for (Entry child : dwarf::children(scopes.back())) {
      int tag = dwarf::tag(child);
      bool nests = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
      if (nests && dwarf_haspc(&child, pc) == 1) scope = child;
    }
  }
  return scopes;
}

std::optional<Entry> DebugInfo::global_at(Dwarf_Addr address) const {
  auto found = globals_.find(address);
  return found == globals_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Entry> DebugInfo::parent_of(Entry entry) {
  entry = dwarf::declaration(entry);
  index_unit_of(entry);
  auto found = parents_.find(entry.addr);
  return found == parents_.end() ? std::nullopt : std::optional(found->second);
}

std::string DebugInfo::qualified_name(Entry entry) {
  std::string name = without_template_arguments(dwarf::name(entry));
  std::optional<Entry> parent = parent_of(entry);
  if (!parent) return name;
  if (name.starts_with("operator()") && without_template_arguments(dwarf::name(*parent)).empty()) {
    std::string owner = qualified_name(*parent);
    if (owner.empty()) return "lambda";
    return owner.starts_with(kLambdaPrefix) ? owner : std::string(kLambdaPrefix) + owner;
  }
  // A local class is known by its own name, and the standard libraries' inline namespaces by none.
  if (dwarf::is_class(entry) && dwarf::is_function(*parent) && !name.empty()) return name;
  if (name == "__1" || name == "__cxx11") name.clear();
  std::string scope = qualified_name(*parent);
  return scope.empty() || name.empty() ? scope + name : scope + "::" + name;
}

}  // namespace plait
