#include "traffic/marks/code_changes.hpp"

#include <algorithm>
#include <array>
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

// Another compiler or optimisation level would change more than that.
bool differs_only_in_constants(const Body& before, const Body& after) {
  return std::ranges::equal(before.code, after.code, {}, &Instruction::form, &Instruction::form);
}

struct Operation {
  Instruction instruction;
  Place place;
  bool holds_its_line;
};

// What each source function computes in one body.
std::map<std::string, std::vector<Operation>> operations_of(const Body& body) {
  std::map<std::string, std::vector<Operation>> operations;
  for (const Instruction& instruction : body.code) {
    const std::optional<Place> place = instruction.gist != 0 ? body.place_of(instruction) : std::nullopt;
    if (place) operations[place->function].push_back({instruction, *place, body.holds_its_line(instruction)});
  }
  return operations;
}

// Takes out of both sides the pairs of operations for which `key_of` gives the same.
template <class KeyOf>
void cancel(std::vector<Operation>& before, std::vector<Operation>& after, KeyOf key_of) {
  std::map<std::uint64_t, std::array<int, 2>> counts;
  for (const Operation& operation : before) ++counts[key_of(operation)][0];
  for (const Operation& operation : after) ++counts[key_of(operation)][1];
  std::erase_if(before, [&](const Operation& operation) { return counts[key_of(operation)][1]-- > 0; });
  std::erase_if(after, [&](const Operation& operation) { return counts[key_of(operation)][0]-- > 0; });
}

void blame(const Body& before, const Body& after, std::map<std::string, Place>& changed) {
  auto old_operations = operations_of(before);
  bool is_explained = false;
  for (auto& [function, gained] : operations_of(after)) {
    // One that only one side has was inlined there, which is no change.
    const auto earlier = old_operations.find(function);
    if (earlier == old_operations.end()) continue;
    std::vector<Operation>& lost = earlier->second;
    cancel(lost, gained,
           [](const Operation& one) { return mix(one.instruction.gist, one.instruction.constant); });
    cancel(lost, gained, [](const Operation& one) {
      return mix(one.instruction.gist, one.instruction.constant - (one.holds_its_line ? one.place.line : 0));
    });
    if (lost.empty() && gained.empty()) continue;
    changed.try_emplace(
        function, gained.empty() ? Place{function} : std::ranges::min(gained, {}, &Operation::place).place);
    is_explained = true;
  }
  if (is_explained) return;
  // It does the same things to other values, or in another order.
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
  std::size_t alike = 0;
  std::size_t others = 0;
  for (auto& [name, namesakes] : functions) {
    alike += drop_unchanged(namesakes, disassembler);
    const auto& [old_bodies, new_bodies] = namesakes.sides;
    (std::ranges::equal(old_bodies, new_bodies, differs_only_in_constants) ? alike : others) +=
        std::max(old_bodies.size(), new_bodies.size());
  }
  if (others >= alike) return {};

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
