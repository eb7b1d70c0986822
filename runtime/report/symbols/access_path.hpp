// Spells an address as the expression that reaches it, such as client.wires[2].mutex.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/symbols/dwarf.hpp"
#include "report/symbols/notation.hpp"

namespace plait {

struct PathPart {
  std::string text;  // "client", ".wires" or "[2]"
  std::uintptr_t address = 0;
  std::size_t size = 0;  // zero if unknown
  Notation notation;
};

// A variable or a heap block, then ever smaller parts of it. Empty if nothing is known.
using AccessPath = std::vector<PathPart>;

// The path to `target` from an object called `root`, of `type`, at `start`. It stops at the standard
// library's private members, and is empty if the object does not hold `target`.
AccessPath path_within(std::string root, dwarf::Entry type, std::uintptr_t start, std::uintptr_t target);

}  // namespace plait
