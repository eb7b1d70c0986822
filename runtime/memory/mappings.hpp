// The process's address space, as the kernel lists it.
#pragma once

#include <vector>

#include "memory/layout.hpp"

namespace plait {

struct Mapped {
  Range range;
  bool is_writable = false;
  bool is_shared = false;
};

// In order of address, without Plait's fixed ranges.
std::vector<Mapped> read_mappings();

// The private memory that the program can write, without libplait's own.
std::vector<Range> writable_regions(const std::vector<Mapped>& mappings = read_mappings());

// The writable part of libplait itself.
Range own_data();

// The parts of `ranges` that lie outside `hole`.
std::vector<Range> without(const std::vector<Range>& ranges, Range hole);

}  // namespace plait
