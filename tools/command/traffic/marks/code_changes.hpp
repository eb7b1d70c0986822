// Which of the user's functions have other machine code in a second build. Moving a function, or the lines in
// it, is no change, and a change in an inlined function is that function's own.
#pragma once

#include "traffic/marks/paths.hpp"

namespace plait::marks {

struct CodeChanges {
  std::vector<Place> functions;  // each with a line that differs, in the new build
  // False if most of the code differs, as with another compiler or optimisation level, or cannot be read.
  bool are_comparable = false;
};

// With instrumentation it looks at the code that either replay reached, and without at all of it.
CodeChanges compare_code(const Paths& before, const Paths& after);

}  // namespace plait::marks
