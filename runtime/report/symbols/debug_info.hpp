// Finds things in one module's DWARF by address. Addresses here are the file's, before loading.
#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/symbols/dwarf.hpp"

namespace plait {

// libdw's own lookups need .debug_aranges, which Clang omits, and miss the functions that GCC nests in
// other functions. So this keeps its own index, and reads only as far into a unit as it must.
class DebugInfo {
 public:
  explicit DebugInfo(Dwarf* dwarf);

  std::optional<dwarf::Entry> unit_at(Dwarf_Addr pc) const { return find(units_, pc); }
  // The function, inlined calls and blocks around `pc`, outermost first.
  std::vector<dwarf::Entry> scopes_at(Dwarf_Addr pc);
  // The variable that starts at `address`, if a unit that has been looked into defines it.
  std::optional<dwarf::Entry> global_at(Dwarf_Addr address);
  // The namespace, class or function in which `entry` is declared.
  std::optional<dwarf::Entry> parent_of(dwarf::Entry entry);
  const std::string& qualified_name(dwarf::Entry entry);
  // The full path of a file that `unit` names. Empty for null.
  const std::string& path_of(dwarf::Entry unit, const char* file);

 private:
  struct Range {
    Dwarf_Addr end;
    dwarf::Entry entry;
  };
  using Ranges = std::map<Dwarf_Addr, Range>;
  // Scopes that may hold code or variables, by how likely that is: units and namespaces, then functions with
  // the classes in them, then other classes.
  using Unread = std::array<std::vector<dwarf::Entry>, 3>;

  static void add(Ranges& ranges, dwarf::Entry entry);
  static std::optional<dwarf::Entry> find(const Ranges& ranges, Dwarf_Addr pc);
  const std::vector<dwarf::Entry>& children_of(dwarf::Entry scope);
  bool index_more(Unread& unread);
  std::string spell_name(dwarf::Entry entry);
  void index_global(dwarf::Entry variable);

  Ranges units_;
  Ranges functions_;
  std::map<Dwarf_Off, Unread> unread_;  // for each unit that has been looked into
  std::unordered_map<Dwarf_Addr, dwarf::Entry> globals_;
  // By the address of an entry, or of a file's name.
  std::unordered_map<const void*, std::vector<dwarf::Entry>> children_;
  std::unordered_map<const void*, std::string> names_;
  std::map<std::pair<const void*, const void*>, std::string> paths_;
};

}  // namespace plait
