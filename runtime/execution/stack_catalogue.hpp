// The distinct stacks of a trace. Unwinding takes microseconds, and most stacks come again and again, so one
// is known again by its return addresses, which still lie where they did.
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "data/trace.hpp"

namespace plait {

class StackCatalogue {
 public:
  explicit StackCatalogue(std::vector<Stack>& stacks) : stacks_(stacks) {}

  // The caller's stack, without the addresses of its frames: they would tell every depth of a recursion
  // apart.
  StackIndex capture();
  // The same with those, to find local variables by.
  StackIndex capture_with_addresses();

 private:
  struct Word {
    const std::uintptr_t* address;
    std::uintptr_t value;
  };

  struct Sighting {
    StackIndex stack;
    std::vector<Word> words;  // each that held its frame's return address
  };

  StackIndex index_of(Stack stack);
  static std::vector<Word> return_addresses(const Stack& stack, std::uintptr_t bottom);

  std::vector<Stack>& stacks_;
  std::map<Stack, StackIndex> indices_;
  std::unordered_map<std::uintptr_t, std::vector<Sighting>> sightings_;  // by the innermost frame's address
};

}  // namespace plait
