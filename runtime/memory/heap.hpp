// A single-threaded allocator that lives at the start of the memory it hands out. Zeroed memory is an
// empty heap, and its answers depend on nothing but the calls made to it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "memory/layout.hpp"
#include "support/hash.hpp"

namespace plait {

class Heap {
 public:
  static constexpr std::size_t kGranule = 16;

  // Stands just before each block.
  struct Header {
    enum class State : std::uint16_t { live = 0xa11c, freed = 0xdead };

    std::uint64_t size;  // as asked for
    std::uint32_t next;  // the next block in a list of freed ones, in granules
    std::uint16_t size_class;
    State state;

    static Header& of(const void* block) { return *pointer_to<Header>(address_of(block) - sizeof(Header)); }
    [[nodiscard]] std::size_t capacity() const { return capacity_of(size_class); }
  };

  // A block that was never used before holds zeros. Null if the heap would grow past `limit` bytes.
  void* allocate(std::size_t size, std::size_t alignment, std::size_t limit) {
    if (size > limit || alignment > limit) return nullptr;
    const unsigned size_class = class_of(size);
    std::uintptr_t block = base() + std::size_t{free_[size_class]} * kGranule;
    if (block != base() && (block & (alignment - 1)) == 0) {
      free_[size_class] = Header::of(pointer_to(block)).next;
    } else {
      block = round_up(end() + sizeof(Header), alignment);
      const std::uintptr_t new_end = block + capacity_of(size_class);
      if (new_end - base() > limit) return nullptr;
      used_ = new_end - begin();
    }
    Header::of(pointer_to(block)) = {size, 0, static_cast<std::uint16_t>(size_class), Header::State::live};
    return pointer_to(block);
  }

  void release(void* block) {
    Header& header = Header::of(block);
    header.state = Header::State::freed;
    header.next = free_[header.size_class];
    free_[header.size_class] = static_cast<std::uint32_t>((address_of(block) - base()) / kGranule);
  }

  [[nodiscard]] std::uintptr_t base() const { return address_of(this); }
  [[nodiscard]] std::uintptr_t begin() const { return base() + sizeof(Heap); }
  [[nodiscard]] std::uintptr_t end() const { return begin() + used_; }

  // Calls visit(block, header) for every block, freed ones too.
  template <class Visit>
  void for_each_block(Visit visit) const {
    for (std::uintptr_t at = begin(); at < end();) {
      at += sizeof(Header);
      const Header& header = Header::of(pointer_to(at));
      // Anything else is the gap before an aligned block.
      if (header.state != Header::State::live && header.state != Header::State::freed) continue;
      visit(at, header);
      at += header.capacity();
    }
  }

 private:
  // Classes step by one granule up to 128 bytes, and then by a quarter of each power of two.
  static unsigned class_of(std::size_t size) {
    const std::size_t last = size == 0 ? 0 : (size - 1) / kGranule;
    if (last < 8) return static_cast<unsigned>(last);
    const unsigned shift = std::bit_width(last) - 3;
    return static_cast<unsigned>((std::size_t{4} * shift) + (last >> shift));
  }

  static std::size_t capacity_of(unsigned size_class) {
    if (size_class < 8) return (size_class + 1) * kGranule;
    return (std::size_t{5 + (size_class % 4)} << ((size_class / 4) - 1)) * kGranule;
  }

  alignas(kGranule) std::size_t used_;
  std::uint32_t free_[126];
};

}  // namespace plait
