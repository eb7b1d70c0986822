// Where Plait's memory lies. Addresses are fixed, so that pointers are the same in every process.
#pragma once

#include <cstddef>
#include <cstdint>

namespace plait {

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

namespace layout {

inline constexpr std::size_t kStackSpacing = std::size_t{1} << 28;
inline constexpr std::size_t kArenaSize = std::size_t{1} << 32;
inline constexpr std::size_t kSharedSize = std::size_t{1} << 36;

inline constexpr Range kScratch{0x2000'0000'0000, 0x2010'0000'0000};
inline constexpr Range kSignalStack{0x2020'0000'0000, 0x2020'0010'0000};
inline constexpr Range kWorkerStack{0x2020'1000'0000, 0x2020'1080'0000};
inline constexpr Range kStubs{0x2020'2000'0000, 0x2020'3000'0000};
inline constexpr Range kStacks{0x2100'0000'0000, 0x2100'0000'0000 + kMaxThreads* kStackSpacing};
inline constexpr Range kArenas{0x2400'0000'0000, 0x2400'0000'0000 + kMaxThreads* kArenaSize};
// Divided among workers, kSharedSize each.
inline constexpr Range kShared{0x3800'0000'0000, 0x4800'0000'0000};
inline constexpr Range kAll{kScratch.begin, kShared.end};

}  // namespace layout

enum class Mapping : std::uint8_t { reserved, writable, shared };

// Maps address space that costs nothing until it is touched. Throws Error if the range is taken.
void map_fixed(Range range, Mapping mapping);

}  // namespace plait
