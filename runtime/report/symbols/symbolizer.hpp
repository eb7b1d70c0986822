// Turns program counters into functions and lines, looking through inlined calls.
#pragma once

#include <unordered_map>
#include <vector>

#include "data/trace.hpp"
#include "report/symbols/location.hpp"
#include "report/symbols/modules.hpp"

namespace plait {

// One function's part in a machine frame, which holds several when calls were inlined.
struct Call {
  SourceFrame source;
  Owner owner = Owner::user;
  Module* module = nullptr;
  // The function and its blocks around the program counter, outermost first. Empty without DWARF.
  std::vector<dwarf::Entry> scopes;

  // The parameters and variables in scope.
  std::vector<dwarf::Entry> variables() const;
};

class Symbolizer {
 public:
  explicit Symbolizer(const std::string& maps) : modules_(maps) {}

  // Both are innermost first.
  const std::vector<Call>& calls_at(std::uintptr_t pc);
  std::vector<const Call*> calls_in(const Stack& stack);

  Location locate(const Stack& stack);
  Modules& modules() { return modules_; }

 private:
  Modules modules_;
  std::unordered_map<std::uintptr_t, std::vector<Call>> calls_;
};

}  // namespace plait
