#include "report/symbols/access_path.hpp"

#include <fmt/format.h>

#include <cctype>

namespace plait {
namespace {

using dwarf::Entry;

bool is_reserved(std::string_view name) {
  return name.size() > 1 && name[0] == '_' &&
         (name[1] == '_' || std::isupper(static_cast<unsigned char>(name[1])));
}

// The only member of std::array, in libstdc++ and libc++.
bool holds_elements(std::string_view name) { return name == "_M_elems" || name == "__elems_"; }

void descend(AccessPath& path, Entry type, std::uintptr_t start, std::uintptr_t target);

std::size_t length_of(Entry dimension) {
  if (auto last = dwarf::number(dimension, DW_AT_upper_bound)) return *last + 1;
  return dwarf::number(dimension, DW_AT_count).value_or(0);
}

void descend_array(AccessPath& path, Entry array, std::uintptr_t start, std::uintptr_t target) {
  std::size_t stride = dwarf::size_of(array);
  for (Entry dimension : dwarf::children(array)) {
    std::size_t length = length_of(dimension);
    if (length == 0 || stride < length) return;
    stride /= length;
    std::size_t index = (target - start) / stride;
    start += index * stride;
    path.push_back({fmt::format("[{}]", index), start, stride});
  }
  if (std::optional<Entry> element = dwarf::type_of(array)) descend(path, *element, start, target);
}

struct Member {
  Entry entry;
  Entry type;
  std::size_t offset = 0;
  std::size_t size = 0;
};

// Sizes may be unknown, and empty bases overlap members. So this takes the last member to start at or
// before `offset`, and among equals one that is not empty.
std::optional<Member> member_at(Entry type, std::size_t offset) {
  std::optional<Member> best;
  for (Entry child : dwarf::children(type)) {
    if (dwarf::tag(child) != DW_TAG_member && dwarf::tag(child) != DW_TAG_inheritance) continue;
    std::optional<Dwarf_Word> start = dwarf::number(child, DW_AT_data_member_location);
    std::optional<Entry> member_type = dwarf::type_of(child);
    if (!start || !member_type || *start > offset) continue;
    Member member{child, *member_type, *start, dwarf::size_of(*member_type)};
    if (member.size != 0 && offset >= member.offset + member.size) continue;
    if (!best || member.offset > best->offset || (member.offset == best->offset && best->size == 1))
      best = member;
  }
  return best;
}

// That of a number, or of a class that holds nothing else.
Notation notation_of(Entry type) {
  const std::size_t size = dwarf::size_of(type);
  if (size > sizeof(std::uint64_t)) return {};
  if (dwarf::is_class(type)) {
    const std::optional<Member> member = member_at(type, 0);
    return member && member->size == size ? notation_of(member->type) : Notation();
  }
  switch (dwarf::number(type, DW_AT_encoding).value_or(0)) {
    case DW_ATE_signed:
    case DW_ATE_signed_char: return {Notation::Kind::with_sign, size};
    case DW_ATE_unsigned: return {Notation::Kind::without_sign, size};
    case DW_ATE_float: return {Notation::Kind::floating, size};
    default: return {};
  }
}

void descend(AccessPath& path, Entry type, std::uintptr_t start, std::uintptr_t target) {
  if (dwarf::tag(type) == DW_TAG_array_type) return descend_array(path, type, start, target);
  if (start == target) path.back().notation = notation_of(type);
  // Nothing says which member of a union is in use.
  if (!dwarf::is_class(type) || dwarf::tag(type) == DW_TAG_union_type) return;
  std::optional<Member> member = member_at(type, target - start);
  if (!member) return;
  std::string_view name = dwarf::name(member->entry);
  if (is_reserved(name) && !holds_elements(name)) return;
  start += member->offset;
  if (!name.empty() && !holds_elements(name)) path.push_back({fmt::format(".{}", name), start, member->size});
  descend(path, member->type, start, target);
}

}  // namespace

AccessPath path_within(std::string root, Entry type, std::uintptr_t start, std::uintptr_t target) {
  std::size_t size = dwarf::size_of(type);
  if (target < start || (target > start && target - start >= size)) return {};
  AccessPath path{{std::move(root), start, size}};
  descend(path, type, start, target);
  return path;
}

}  // namespace plait
