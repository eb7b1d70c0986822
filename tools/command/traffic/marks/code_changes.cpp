#include "traffic/marks/code_changes.hpp"

#include <algorithm>
#include <deque>

#include "report/symbols/function_names.hpp"
#include "support/hash.hpp"
#include "traffic/marks/disassembler.hpp"

namespace plait::marks {
namespace {

// One symbol's code. Overloads, instances of a template and the cold part of a function share a name.
struct Body {
  const Image* image;
  const Image::Symbol* symbol;
  std::vector<Instruction> code;

  [[nodiscard]] const std::vector<Call>& calls_at(const Instruction& instruction) const {
    return image->binary().symbolizer->calls_at(instruction.address + image->bias());
  }

  // The innermost of the user's functions around the instruction, so a change in how it uses a library
  // counts.
  [[nodiscard]] std::optional<Place> place_of(const Instruction& instruction) const {
    const std::vector<Call>& calls = calls_at(instruction);
    const auto own = std::ranges::find(calls, Owner::user, &Call::owner);
    if (own == calls.end()) return std::nullopt;
    return Place{without_lambda(own->source.function), own->source.file, own->source.line};
  }

  // An assertion holds the number of its line.
  [[nodiscard]] bool holds_its_line(const Instruction& instruction) const {
    constexpr int kLongestStatement = 4;
    const std::optional<Place> place = place_of(instruction);
    return place && place->line != 0 && std::abs(instruction.constant - place->line) < kLongestStatement;
  }
};

struct Namesakes {
  std::vector<Body> sides[2];
  bool was_reached = false;
};

bool is_same(const Body& before, const Body& after) {
  return std::ranges::equal(before.code, after.code, [&](const Instruction& one, const Instruction& other) {
    if (one.form != other.form) return false;
    return one.constant == other.constant ||
           (before.holds_its_line(one) && after.holds_its_line(other) &&
            one.constant - before.place_of(one)->line == other.constant - after.place_of(other)->line);
  });
}

// What each source function computes in one body, with a place for each operation.
using Operations = std::map<std::string, std::multimap<std::uint64_t, Place>>;

Operations operations_of(const Body& body) {
  Operations operations;
  for (const Instruction& instruction : body.code) {
    const std::optional<Place> place = body.place_of(instruction);
    if (!place) continue;
    auto& own = operations[place->function];
    if (instruction.gist != 0)
      own.emplace(mix(instruction.gist, body.holds_its_line(instruction) ? 0 : instruction.constant), *place);
  }
  return operations;
}

void blame(const Body& before, const Body& after, std::map<std::string, Place>& changed) {
  const Operations old_operations = operations_of(before);
  const Operations new_operations = operations_of(after);
  bool is_explained = false;
  for (const auto& [function, now] : new_operations) {
    const auto earlier = old_operations.find(function);
    if (earlier == old_operations.end() || now.empty()) continue;
    std::optional<Place> first;
    for (const auto& [gist, place] : now) {
      if (now.count(gist) > earlier->second.count(gist) && (!first || place.line < first->line))
        first = place;
    }
    if (!first && now.size() == earlier->second.size()) continue;
    changed.try_emplace(function, first ? *first : Place{function});
    is_explained = true;
  }
  if (is_explained) return;
  const auto differing =
      std::ranges::mismatch(before.code, after.code, {}, &Instruction::form, &Instruction::form).in2;
  if (const auto place = differing != after.code.end() ? after.place_of(*differing) : std::nullopt)
    changed.try_emplace(place->function, *place);
}

// Leaves the bodies that have no equal on the other side, and returns how many pairs it took out.
std::size_t drop_unchanged(Namesakes& namesakes, const Disassembler& disassembler) {
  auto& [before, after] = namesakes.sides;
  for (std::vector<Body>& side : namesakes.sides) {
    std::ranges::stable_sort(side, {}, [](const Body& body) { return body.symbol->name; });
    for (Body& body : side) body.code = disassembler.read(*body.image, *body.symbol);
  }
  std::vector<Body> changed;
  const std::size_t count = before.size();
  // Both sides are in the order of their symbols, so from the back an equal is found at once.
  for (; !before.empty(); before.pop_back()) {
    const auto equal = std::find_if(after.rbegin(), after.rend(),
                                    [&](const Body& body) { return is_same(before.back(), body); });
    if (equal != after.rend()) {
      after.erase(std::prev(equal.base()));
    } else {
      changed.push_back(std::move(before.back()));
    }
  }
  before.assign(changed.rbegin(), changed.rend());
  return count - before.size();
}

}  // namespace

CodeChanges compare_code(const Paths& before, const Paths& after) {
  const bool looks_at_all = !before.is_instrumented() || !after.is_instrumented();
  std::deque<Image> images;
  std::map<std::string, Namesakes> functions;
  for (const int side : {0, 1}) {
    for (const auto& [path, binary] : (side == 0 ? before : after).binaries()) {
      const Image& image = images.emplace_back(binary);
      if (!Disassembler::knows(image)) return {};
      for (const auto& [address, symbol] : image.symbols()) {
        if (!symbol.is_function) continue;
        Namesakes& namesakes = functions[readable_symbol(std::string(symbol.name).c_str())];
        namesakes.sides[side].push_back({&image, &symbol});
        const auto reached = binary.reached.lower_bound(address);
        namesakes.was_reached |=
            looks_at_all || (reached != binary.reached.end() && *reached - address < symbol.size);
      }
    }
  }
  std::erase_if(functions, [](const auto& function) { return !function.second.was_reached; });

  const Disassembler disassembler;
  std::size_t unchanged = 0;
  std::size_t others = 0;
  for (auto& [name, namesakes] : functions) {
    unchanged += drop_unchanged(namesakes, disassembler);
    others += std::max(namesakes.sides[0].size(), namesakes.sides[1].size());
  }
  if (others >= unchanged) return {};

  std::map<std::string, Place> changed;
  for (const auto& [name, namesakes] : functions) {
    const auto& [old_bodies, new_bodies] = namesakes.sides;
    for (std::size_t i = 0; i < new_bodies.size(); ++i) {
      const auto same = std::ranges::find(old_bodies, new_bodies[i].symbol->name,
                                          [](const Body& body) { return body.symbol->name; });
      if (old_bodies.size() == new_bodies.size()) {
        blame(old_bodies[i], new_bodies[i], changed);
      } else if (same != old_bodies.end()) {
        blame(*same, new_bodies[i], changed);
      }
    }
  }
  CodeChanges changes{.are_comparable = true};
  for (const auto& [function, place] : changed) changes.functions.push_back(place);
  return changes;
}

}  // namespace plait::marks
