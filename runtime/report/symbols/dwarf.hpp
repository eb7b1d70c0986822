// Small readers of DWARF entries, over libdw's C interface.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string_view>
#include <vector>

namespace plait::dwarf {

// libdw takes entries by mutable pointer only to cache in them, so these take copies.
using Entry = Dwarf_Die;

inline int tag(Entry entry) { return dwarf_tag(&entry); }

inline std::string_view name(Entry entry) {
  const char* text = dwarf_diename(&entry);
  return text == nullptr ? "" : text;
}

inline std::optional<Dwarf_Word> number(Entry entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word value = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &found), &value) != 0) return std::nullopt;
  return value;
}

inline std::optional<Entry> reference(Entry entry, unsigned attribute) {
  Dwarf_Attribute found;
  Entry target;
  if (dwarf_formref_die(dwarf_attr_integrate(&entry, attribute, &found), &target) == nullptr) return {};
  return target;
}

// The entry's type, without typedefs and qualifiers.
inline std::optional<Entry> type_of(Entry entry) {
  std::optional<Entry> type = reference(entry, DW_AT_type);
  if (!type || dwarf_peel_type(&*type, &*type) != 0) return std::nullopt;
  return type;
}

// Zero if unknown: Clang only declares the classes whose constructors are compiled elsewhere.
inline std::size_t size_of(Entry type) {
  Dwarf_Word size = 0;
  return dwarf_aggregate_size(&type, &size) == 0 ? size : 0;
}

inline bool is_class(Entry entry) {
  int kind = tag(entry);
  return kind == DW_TAG_structure_type || kind == DW_TAG_class_type || kind == DW_TAG_union_type;
}

inline bool is_function(Entry entry) {
  return tag(entry) == DW_TAG_subprogram || tag(entry) == DW_TAG_inlined_subroutine;
}

inline bool is_variable(Entry entry) {
  return tag(entry) == DW_TAG_variable || tag(entry) == DW_TAG_formal_parameter;
}

inline std::vector<Entry> children(Entry entry) {
  std::vector<Entry> found;
  Entry child;
  for (int status = dwarf_child(&entry, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    found.push_back(child);
  }
  return found;
}

// What an inlined or out-of-line copy is a copy of, and then what that defines.
inline Entry declaration(Entry entry) {
  for (unsigned link : {DW_AT_abstract_origin, DW_AT_abstract_origin, DW_AT_specification}) {
    entry = reference(entry, link).value_or(entry);
  }
  return entry;
}

}  // namespace plait::dwarf
