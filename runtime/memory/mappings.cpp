#include "memory/mappings.hpp"

#include <charconv>
#include <string>

#include "support/files.hpp"
#include "support/hash.hpp"

// The linker defines these for the library that it is building.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _end[];

namespace plait {

std::vector<Mapped> read_mappings() {
  const std::string text = read_file("/proc/self/maps");
  const char* const end = text.data() + text.size();
  std::vector<Mapped> mappings;
  for (std::size_t line = 0; line < text.size(); line = text.find('\n', line) + 1) {
    Range range;
    const char* dash = std::from_chars(text.data() + line, end, range.begin, 16).ptr;
    const char* permissions = std::from_chars(dash + 1, end, range.end, 16).ptr + 1;
    if (!layout::kAll.overlaps(range)) {
      mappings.push_back({range, permissions[1] == 'w', permissions[3] != 'p'});
    }
  }
  return mappings;
}

std::vector<Range> writable_regions(const std::vector<Mapped>& mappings) {
  std::vector<Range> regions;
  for (const Mapped& mapped : mappings) {
    if (mapped.is_writable && !mapped.is_shared) regions.push_back(mapped.range);
  }
  return without(regions, own_data());
}

Range own_data() { return whole_pages({address_of(__ehdr_start), address_of(_end)}); }

std::vector<Range> without(const std::vector<Range>& ranges, Range hole) {
  std::vector<Range> rest;
  for (const Range range : ranges) {
    if (!range.overlaps(hole)) {
      rest.push_back(range);
      continue;
    }
    if (range.begin < hole.begin) rest.push_back({range.begin, hole.begin});
    if (hole.end < range.end) rest.push_back({hole.end, range.end});
  }
  return rest;
}

}  // namespace plait
