#include "report/story/object_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "report/story/internals.hpp"
#include "report/story/places.hpp"
#include "report/symbols/heap_types.hpp"
#include "report/symbols/variables.hpp"

namespace plait {
namespace {

std::vector<StackIndex> first_uses(const Trace& trace) {
  std::vector<StackIndex> stacks(trace.objects.size());
  auto use = [&](std::optional<ObjectIndex> object, StackIndex stack) {
    if (object && stacks[*object] == 0) stacks[*object] = stack;
  };
  for (const Event& event : trace.events) use(event.object, event.stack);
  use(trace.failing_object, trace.failing_stack);
  for (const TracedThread& thread : trace.threads) use(thread.object, thread.stack);
  return stacks;
}

AccessPath path_to(const TracedObject& object, StackIndex used, const Trace& trace, Symbolizer& symbolizer) {
  if (object.block) {
    return path_in_block(symbolizer, *object.block, trace.stacks[object.block->allocated], trace.stacks[used],
                         object.address);
  }
  if (object.place) return path_in_locals(symbolizer, trace.stacks[object.place->stack], object.address);
  AccessPath path = path_in_globals(symbolizer, object.address);
  // The standard library's own globals, such as its table of waiters, mean nothing to the user. Its streams
  // do.
  constexpr std::string_view kStreams[] = {"std::cin", "std::cout", "std::cerr", "std::clog"};
  if (!path.empty() && origin_of_function(path.front().text).owner == Owner::standard &&
      !std::ranges::contains(kStreams, path.front().text))
    return {};
  return path;
}

// Blocks of one type become Page#1 and Page#2, so that the members of each block share a prefix.
void number_blocks(const Trace& trace, std::vector<AccessPath>& paths) {
  std::map<std::string, std::map<std::pair<std::uintptr_t, StackIndex>, std::size_t>> blocks_by_type;
  std::vector<std::pair<std::string*, std::size_t>> roots;
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const std::optional<HeapBlock>& block = trace.objects[index].block;
    if (!block || paths[index].empty()) continue;
    auto& blocks = blocks_by_type[paths[index].front().text];
    auto numbered = blocks.try_emplace({block->address, block->allocated}, blocks.size() + 1).first;
    roots.emplace_back(&paths[index].front().text, numbered->second);
  }
  for (auto [root, number] : roots) {
    if (blocks_by_type[*root].size() > 1) *root += fmt::format("#{}", number);
  }
}

// The smallest named range around the address, and of equals the latest.
const GivenName* given_name(const Trace& trace, std::uintptr_t address) {
  const GivenName* best = nullptr;
  for (const GivenName& given : trace.names) {
    bool covers = address == given.address || address - given.address < given.size;
    if (covers && (best == nullptr || given.size <= best->size)) best = &given;
  }
  return best;
}

void rename(AccessPath& path, const GivenName& given, const TracedObject& object) {
  auto named = std::ranges::find_if(path, [&](const PathPart& part) {
    return part.address == given.address && (part.size == given.size || part.size == 0);
  });
  if (named != path.end()) {
    named->text = given.name;
    path.erase(path.begin(), named);
    return;
  }
  path = {{given.name}};
  if (object.address != given.address) path.push_back({fmt::format(".{}", name_of(object.kind))});
}

std::string spell(const AccessPath& path, const TracedObject& object, const Location& seen,
                  const Location& used) {
  std::string name;
  for (const PathPart& part : path) name += part.text;
  // The fields of a library's class have no names here, and a number would suggest a second object.
  if (object.kind == ObjectKind::memory && !path.empty() && path.back().address != 0 &&
      path.back().address < object.address)
    name += fmt::format("+{}", object.address - path.back().address);
  if (!name.empty()) return name;
  // The atomic inside a future is the future, to the user.
  bool is_inner =
      (object.kind == ObjectKind::atomic || object.kind == ObjectKind::futex) && !facility_at(used).empty();
  const std::string_view kind = is_inner ? facility_at(used) : name_of(object.kind);
  // With no line, the name of a function would only make every mention longer.
  if (seen.innermost().file.empty()) return std::string(kind);
  return fmt::format("{}@{}", kind, short_place(seen.innermost()));
}

void make_unique(std::vector<std::string>& names) {
  std::set<std::string> taken(names.begin(), names.end());
  std::map<std::string, int> uses;
  for (std::string& name : names) {
    int& count = uses[name];
    if (++count == 1) continue;
    while (!taken.insert(fmt::format("{}#{}", name, count)).second) ++count;
    name += fmt::format("#{}", count);
  }
}

}  // namespace

ObjectNames name_objects(const Trace& trace, const std::vector<Location>& locations, Symbolizer& symbolizer) {
  std::vector<StackIndex> used = first_uses(trace);
  std::vector<AccessPath> paths(used.size());
  for (std::size_t index = 0; index < used.size(); ++index) {
    paths[index] = path_to(trace.objects[index], used[index], trace, symbolizer);
  }
  number_blocks(trace, paths);

  std::vector<std::string> names;
  std::vector<Notation> notations;
  for (std::size_t index = 0; index < used.size(); ++index) {
    const TracedObject& object = trace.objects[index];
    notations.push_back(paths[index].empty() ? Notation() : paths[index].back().notation);
    if (const GivenName* given = given_name(trace, object.address)) rename(paths[index], *given, object);
    StackIndex allocated = object.block ? object.block->allocated : 0;
    names.push_back(spell(paths[index], object, locations[allocated == 0 ? used[index] : allocated],
                          locations[used[index]]));
  }
  make_unique(names);
  return {std::move(names), std::move(notations)};
}

}  // namespace plait
