// What a call into a standard library touches, as worked out from its arguments.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace plait {

using Word = std::uintptr_t;
// No function here has more, and all are in general registers.
using Arguments = std::array<Word, 6>;

struct Extent {
  Word address = 0;
  std::size_t size = 0;
  bool is_written = false;
};
using Extents = std::array<Extent, 6>;

constexpr Extent written(Word address, std::size_t size) { return {address, size, true}; }

struct LibraryFunction {
  std::string_view names;  // each between spaces; __NAME_chk counts as NAME
  Extents (*touches)(const Arguments&);
};

}  // namespace plait
