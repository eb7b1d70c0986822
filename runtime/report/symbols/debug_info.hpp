// Finds things in one module's DWARF by address. Addresses here are the file's, before loading.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/symbols/dwarf.hpp"

namespace plait {

// libdw's own lookups need .debug_aranges, which Clang omits, and miss the functions that GCC nests in
// other functions. So this keeps its own index, of only those units that a trace touches.
class DebugInfo {
 public:
  explicit DebugInfo(Dwarf* dwarf);

  std::optional<dwarf::Entry> unit_at(Dwarf_Addr pc) const { return find(units_, pc); }
  // The function, inlined calls and blocks around `pc`, outermost first.
  std::vector<dwarf::Entry> scopes_at(Dwarf_Addr pc);
  // The variable that starts at `address`, if a unit that has been looked into defines it.
  std::optional<dwarf::Entry> global_at(Dwarf_Addr address) const;
  // The namespace, class or function in which `entry` is declared.
  std::optional<dwarf::Entry> parent_of(dwarf::Entry entry);
  std::string qualified_name(dwarf::Entry entry);

 private:
  struct Range {
    Dwarf_Addr end;
    dwarf::Entry entry;
  };
  using Ranges = std::map<Dwarf_Addr, Range>;

  static void add(Ranges& ranges, dwarf::Entry entry);
  static std::optional<dwarf::Entry> find(const Ranges& ranges, Dwarf_Addr pc);
  void index_unit_of(dwarf::Entry entry);
  void index(dwarf::Entry scope, const std::optional<dwarf::Entry>& parent);
  void index_global(dwarf::Entry variable);

  Ranges units_;
  Ranges functions_;
  std::vector<Dwarf_CU*> indexed_;
  std::unordered_map<Dwarf_Addr, dwarf::Entry> globals_;
  std::unordered_map<const void*, dwarf::Entry> parents_;
};

}  // namespace plait
