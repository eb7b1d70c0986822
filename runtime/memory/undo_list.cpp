#include "memory/undo_list.hpp"

#include <algorithm>
#include <cstring>

#include "memory/layout.hpp"

namespace plait {
namespace {

constexpr std::size_t kLine = 64;
// The C library clears this much with vectors, but more with an instruction that is slow to start.
constexpr std::size_t kLongestClear = 2048;

bool is_zero(const std::byte* line) {
  static constexpr std::byte kZeros[kLine] = {};
  return std::memcmp(line, kZeros, kLine) == 0;
}

}  // namespace

// Most pages are largely zeros. Clearing those reads nothing, so a small program's reset fits the first
// cache.
void UndoList::add(std::byte* page, const std::byte* pristine) {
  std::size_t begin = pristine != nullptr ? 0 : kPageSize;
  std::size_t end = kPageSize;
  while (begin < end && is_zero(pristine + begin)) begin += kLine;
  while (begin < end && is_zero(pristine + end - kLine)) end -= kLine;
  clear(page, begin);
  if (begin < end) copied_.push_back({page + begin, pristine + begin, end - begin});
  clear(page + end, kPageSize - end);
}

void UndoList::clear(std::byte* address, std::size_t size) {
  for (std::size_t done = 0; done < size; done += kLongestClear)
    cleared_.emplace_back(address + done, std::min(kLongestClear, size - done));
}

void UndoList::apply() const {
  for (const std::span<std::byte> zeros : cleared_) std::memset(zeros.data(), 0, zeros.size());
  for (const Run& run : copied_) std::memcpy(run.address, run.source, run.size);
}

}  // namespace plait
