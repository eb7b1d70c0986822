// A frozen fork of the worker. It holds every page as it was before the first execution, and because it
// shares them, a page that is the worker's alone is one that the worker has written.
#pragma once

#include <cstddef>

#include "memory/layout.hpp"
#include "support/descriptor.hpp"

namespace plait {

class Keeper {
 public:
  Keeper();
  Keeper(const Keeper&) = delete;
  Keeper& operator=(const Keeper&) = delete;
  ~Keeper();

  void fetch(Range range, std::byte* destination) const;

 private:
  Descriptor socket_;
  pid_t process_ = 0;
};

}  // namespace plait
