// Where Plait's memory lies. Addresses are fixed, so that pointers are the same in every process.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/processor.hpp"

namespace plait {

// The smallest page of any system. The kernel's own may be a multiple of it.
inline constexpr std::size_t kPageSize = 4096;
inline constexpr std::uint32_t kMaxThreads = 4096;

struct Range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] constexpr std::size_t size() const { return end - begin; }
  [[nodiscard]] constexpr bool contains(std::uintptr_t address) const { return address - begin < size(); }
  [[nodiscard]] constexpr bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
};

constexpr std::uintptr_t round_down(std::uintptr_t value, std::size_t unit) { return value & ~(unit - 1); }
constexpr std::uintptr_t round_up(std::uintptr_t value, std::size_t unit) {
  return round_down(value + unit - 1, unit);
}
constexpr Range whole_pages(Range range) {
  return {round_down(range.begin, kPageSize), round_up(range.end, kPageSize)};
}

std::size_t system_page_size();
// For calls that change mappings.
Range whole_system_pages(Range range);

namespace layout {

// Not a round number, or the tops of all stacks would compete for the same few sets of each cache. Boost
// aligns a stack to 256 bytes, and like threads must have their frames at like offsets.
inline constexpr std::size_t kStackSpacing = (std::size_t{1} << 28) + (3 * kPageSize) + 256;
// A round number does slow many threads down, but stored tokens of programs that hash pointers rely on it.
inline constexpr std::size_t kArenaSize = std::size_t{1} << 32;
inline constexpr std::size_t kSharedSize = std::size_t{1} << 36;

constexpr Range place(std::uintptr_t offset, std::size_t size) {
  return {processor::kFirstFixedAddress + offset, processor::kFirstFixedAddress + offset + size};
}

inline constexpr Range kScratch = place(0, 0x10'0000'0000);
inline constexpr Range kSignalStack = place(0x20'0000'0000, 0x10'0000);
inline constexpr Range kWorkerStack = place(0x20'1000'0000, 0x80'0000);
inline constexpr Range kStubs = place(0x20'2000'0000, 0x4'0000'0000);
inline constexpr Range kStacks = place(0x100'0000'0000, kMaxThreads* kStackSpacing);
inline constexpr Range kArenas = place(0x400'0000'0000, kMaxThreads* kArenaSize);
// Divided among workers, kSharedSize each.
inline constexpr Range kShared = place(0x1800'0000'0000, 0x1000'0000'0000);
inline constexpr Range kAll{kScratch.begin, kShared.end};

}  // namespace layout

enum class Mapping : std::uint8_t { reserved, writable, shared };

// Maps address space that costs nothing until it is touched. Throws Error if the range is taken.
void map_fixed(Range range, Mapping mapping);

}  // namespace plait
