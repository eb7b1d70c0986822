#include "report/symbols/heap_types.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/symbols/function_names.hpp"

namespace plait {
namespace {

using dwarf::Entry;

std::optional<Entry> first_template_argument(Entry entry) {
  // GCC lists the arguments with the declaration, and Clang with the definition.
  Entry definition = dwarf::reference(entry, DW_AT_abstract_origin).value_or(entry);
  for (Entry holder : {definition, dwarf::declaration(entry)}) {
    for (Entry child : dwarf::children(holder)) {
      if (dwarf::tag(child) == DW_TAG_template_type_parameter) return dwarf::type_of(child);
    }
  }
  return std::nullopt;
}

bool is_coroutine_count(Entry type, std::uintptr_t offset) {
  return std::ranges::any_of(dwarf::children(type), [&](Entry member) {
    return dwarf::name(member) == "_Coro_frame_refcount" &&
           dwarf::number(member, DW_AT_data_member_location) == offset;
  });
}

AccessPath path_in_type(Entry type, std::uintptr_t start, std::uintptr_t address) {
  if (is_coroutine_count(type, address - start))
    return {{std::string(kCoroutineCount), address, sizeof(short)}};
  std::string name = without_template_arguments(dwarf::name(type));
  // A container's node or a future's shared state tells the user nothing.
  if (name.empty() || name.starts_with('_')) return {};
  return path_within(std::move(name), type, start, address);
}

// The standard library's allocating templates say what they allocate.
AccessPath path_from_template(const Call& call, const HeapBlock& block, std::uintptr_t address) {
  std::string_view function = unqualified(call.source.function);
  bool shared = function == "make_shared" || function == "allocate_shared";
  bool elements = call.source.function.ends_with("allocator::allocate");
  if (call.scopes.empty() || !(shared || elements || function == "make_unique")) return {};
  std::optional<Entry> holder = call.scopes.front();
  if (elements) holder = call.module->debug_info()->parent_of(*holder);
  std::optional<Entry> type = holder ? first_template_argument(*holder) : std::nullopt;
  std::size_t size = type ? dwarf::size_of(*type) : 0;
  if (!type || size == 0 || size > block.size) return {};

  if (shared) {
    // The object follows the reference counts, and the block is padded to a whole pointer.
    std::size_t start = (block.size - size) / sizeof(void*) * sizeof(void*);
    return path_in_type(*type, block.address + start, address);
  }
  if (block.size % size != 0) return {};
  std::size_t index = (address - block.address) / size;
  AccessPath path = path_in_type(*type, block.address + index * size, address);
  if (!path.empty() && block.size > size) {
    path.insert(path.begin(), {path.front().text, block.address, block.size});
    path[1].text = fmt::format("[{}]", index);
  }
  return path;
}

// A plain `new` or malloc leaves no type behind. A pointer in scope to a class of the block's very size
// most likely points at it.
AccessPath path_from_pointers(const Call& call, const HeapBlock& block, std::uintptr_t address) {
  for (Entry variable : call.variables()) {
    std::optional<Entry> pointer = dwarf::type_of(variable);
    int tag = pointer ? dwarf::tag(*pointer) : 0;
    if (!pointer || (tag != DW_TAG_pointer_type && tag != DW_TAG_reference_type)) continue;
    std::optional<Entry> type = dwarf::type_of(*pointer);
    if (!type || !dwarf::is_class(*type) || dwarf::size_of(*type) != block.size) continue;
    if (AccessPath path = path_in_type(*type, block.address, address); !path.empty()) return path;
  }
  return {};
}

}  // namespace

AccessPath path_in_block(Symbolizer& symbolizer, const HeapBlock& block, const Stack& allocated,
                         const Stack& used, std::uintptr_t address) {
  for (const Call* call : symbolizer.calls_in(allocated)) {
    if (call->owner != Owner::standard) break;
    if (AccessPath path = path_from_template(*call, block, address); !path.empty()) return path;
  }
  for (const Stack* stack : {&used, &allocated}) {
    for (const Call* call : symbolizer.calls_in(*stack)) {
      if (call->owner == Owner::standard) continue;
      if (AccessPath path = path_from_pointers(*call, block, address); !path.empty()) return path;
    }
  }
  return {};
}

}  // namespace plait
