#include "report/symbols/debug_info.hpp"

#include <algorithm>
#include <filesystem>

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

const std::vector<Entry>& DebugInfo::children_of(Entry scope) {
  const auto [known, is_new] = children_.try_emplace(scope.addr);
  if (is_new) known->second = dwarf::children(scope);
  return known->second;
}

// Reads one more scope, if any is left.
bool DebugInfo::index_more(Unread& unread) {
  auto& [outer, local, classes] = unread;
  std::vector<Entry>& list = !outer.empty() ? outer : !local.empty() ? local : classes;
  if (list.empty()) return false;
  const Entry scope = list.back();
  list.pop_back();
  for (Entry child : children_of(scope)) {
    const int tag = dwarf::tag(child);
    const bool is_defined = dwarf_hasattr(&child, DW_AT_declaration) == 0;
    if (tag == DW_TAG_variable && is_defined) index_global(child);
    if (tag == DW_TAG_subprogram && is_defined) add(functions_, child);
    if (dwarf_haschildren(&child) != 1) continue;
    if (tag == DW_TAG_namespace) outer.push_back(child);
    if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block)
      (is_defined ? local : classes).push_back(child);
    if (dwarf::is_class(child)) (&list == &local ? local : classes).push_back(child);
  }
  return true;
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
  Unread& unread = unread_.try_emplace(dwarf_dieoffset(&*unit), Unread{{{*unit}}}).first->second;
  while (!find(functions_, pc) && index_more(unread)) continue;
  for (std::optional<Entry> scope = find(functions_, pc); scope;) {
    scopes.push_back(*scope);
    scope.reset();
    for (Entry child : children_of(scopes.back())) {
      int tag = dwarf::tag(child);
      bool nests = tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
      if (nests && dwarf_haspc(&child, pc) == 1) scope = child;
    }
  }
  return scopes;
}

std::optional<Entry> DebugInfo::global_at(Dwarf_Addr address) {
  for (auto& [offset, unread] : unread_) {
    while (!globals_.contains(address) && index_more(unread)) continue;
  }
  auto found = globals_.find(address);
  return found == globals_.end() ? std::nullopt : std::optional(found->second);
}

// Entries lie in the order of the tree, so the way down to one is a search by address at each level.
std::optional<Entry> DebugInfo::parent_of(Entry entry) {
  entry = dwarf::declaration(entry);
  Entry scope;
  if (dwarf_diecu(&entry, &scope, nullptr, nullptr) == nullptr) return std::nullopt;
  for (std::optional<Entry> parent;;) {
    const std::vector<Entry>& children = children_of(scope);
    const auto after = std::ranges::upper_bound(children, entry.addr, {}, &Entry::addr);
    if (after == children.begin()) return std::nullopt;
    scope = *std::prev(after);
    if (scope.addr == entry.addr) return parent;
    const int tag = dwarf::tag(scope);
    if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || dwarf::is_class(scope)) parent = scope;
  }
}

const std::string& DebugInfo::path_of(Entry unit, const char* file) {
  const auto [known, is_new] = paths_.try_emplace({unit.addr, file});
  if (!is_new || file == nullptr) return known->second;
  Dwarf_Attribute attribute;
  const char* directory = dwarf_formstring(dwarf_attr_integrate(&unit, DW_AT_comp_dir, &attribute));
  return known->second =
             (std::filesystem::path(directory == nullptr ? "" : directory) / file).lexically_normal();
}

const std::string& DebugInfo::qualified_name(Entry entry) {
  const auto known = names_.find(entry.addr);
  return known != names_.end() ? known->second : names_[entry.addr] = spell_name(entry);
}

std::string DebugInfo::spell_name(Entry entry) {
  std::string name = without_template_arguments(dwarf::name(entry));
  std::optional<Entry> parent = parent_of(entry);
  if (!parent) return name;
  if (name.starts_with("operator()") && without_template_arguments(dwarf::name(*parent)).empty()) {
    const std::string& owner = qualified_name(*parent);
    if (owner.empty()) return "lambda";
    return owner.starts_with(kLambdaPrefix) ? owner : std::string(kLambdaPrefix) + owner;
  }
  // A local class is known by its own name, and the standard libraries' inline namespaces by none.
  if (dwarf::is_class(entry) && dwarf::is_function(*parent) && !name.empty()) return name;
  if (name == "__1" || name == "__cxx11") name.clear();
  const std::string& scope = qualified_name(*parent);
  return scope.empty() || name.empty() ? scope + name : scope + "::" + name;
}

}  // namespace plait
