#include "memory/undo_list.hpp"

#include <cstdint>
#include <cstring>

#include "support/processor.hpp"

namespace plait {

// Most pages are largely zeros. Clearing those reads nothing, so a small program's reset fits the first
// cache.
void UndoList::add(Range range, const std::byte* pristine) {
  static constexpr std::byte kZeros[kChunk] = {};
  for (std::size_t at = 0; at < range.size(); at += kChunk) {
    if (pristine == nullptr || std::memcmp(pristine + at, kZeros, kChunk) == 0) {
      cleared_.push_back(pointer_to(range.begin + at));
    } else {
      copied_.push_back({pointer_to(range.begin + at), pristine + at});
    }
  }
}

void UndoList::add_copy_of(Range range) {
  const std::size_t count = round_up(range.size(), kChunk) / kChunk;
  Chunk* copy = copies_.emplace_back(std::make_unique_for_overwrite<Chunk[]>(count)).get();
  std::memcpy(copy, pointer_to(range.begin), count * kChunk);
  add(range, reinterpret_cast<const std::byte*>(copy));
}

// A call of memset or memcpy for each piece would cost a small program as much again as the writes.
void UndoList::apply() const {
  processor::with_widest_vectors([this](auto size) {
    using Lane [[gnu::vector_size(decltype(size)::value), gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
    for (std::byte* chunk : cleared_) {
#pragma GCC unroll 16
      for (std::size_t at = 0; at < kChunk; at += size) *reinterpret_cast<Lane*>(chunk + at) = Lane{};
    }
    for (const auto [chunk, source] : copied_) {
#pragma GCC unroll 16
      for (std::size_t at = 0; at < kChunk; at += size)
        *reinterpret_cast<Lane*>(chunk + at) = *reinterpret_cast<const Lane*>(source + at);
    }
  });
}

}  // namespace plait
