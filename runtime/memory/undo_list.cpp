#include "memory/undo_list.hpp"

#include <cstdint>
#include <cstring>

#include "memory/layout.hpp"
#include "support/processor.hpp"

namespace plait {
namespace {

using Lane [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
constexpr std::size_t kLanes = UndoList::kChunk / sizeof(Lane);

// A call of memset or memcpy for each piece would cost a small program as much again as the writes.
PLAIT_WIDE_VECTORS void write_chunks(std::span<std::byte* const> cleared,
                                     std::span<const UndoList::Copy> copied) {
  for (std::byte* chunk : cleared) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kLanes; ++i) reinterpret_cast<Lane*>(chunk)[i] = Lane{};
  }
  for (const auto [chunk, source] : copied) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kLanes; ++i)
      reinterpret_cast<Lane*>(chunk)[i] = reinterpret_cast<const Lane*>(source)[i];
  }
}

}  // namespace

// Most pages are largely zeros. Clearing those reads nothing, so a small program's reset fits the first
// cache.
void UndoList::add(std::byte* page, const std::byte* pristine) {
  static constexpr std::byte kZeros[kChunk] = {};
  for (std::size_t at = 0; at < kPageSize; at += kChunk) {
    if (pristine == nullptr || std::memcmp(pristine + at, kZeros, kChunk) == 0) {
      cleared_.push_back(page + at);
    } else {
      copied_.push_back({page + at, pristine + at});
    }
  }
}

void UndoList::add_copy(std::byte* address, std::span<const std::byte> source) {
  for (std::size_t at = 0; at < source.size(); at += kChunk) copied_.push_back({address + at, &source[at]});
}

void UndoList::apply() const { write_chunks(cleared_, copied_); }

}  // namespace plait
