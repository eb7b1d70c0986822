// Many states of the worker's memory, stored once for every distinct 128 bytes, with one of them checked out.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "memory/slots.hpp"
#include "memory/snapshot.hpp"

namespace plait {

// Finds things by a 64-bit hash of them, which stands for the thing itself.
class HashIndex {
 public:
  static constexpr std::uint32_t kAbsent = ~0U;

  // The caller sets the value if it is absent.
  std::uint32_t& operator[](std::uint64_t hash);

 private:
#pragma pack(push, 4)
  struct Entry {
    std::uint64_t hash = 0;
    std::uint32_t value = kAbsent;
  };
#pragma pack(pop)

  Entry& find(std::uint64_t hash);

  std::vector<Entry> entries_ = std::vector<Entry>(1024);
  std::size_t size_ = 0;
};

class StateStore {
 public:
  // For each page that was known when it was saved, the block that lists the page's blocks.
  using State = std::vector<std::uint32_t>;

  StateStore(Snapshot& snapshot, const Slots& slots) : snapshot_(snapshot), slots_(slots) {}

  // Finds what has changed since the state that is checked out. Returns what that adds to a hash of the
  // program's globals, heap and thread-local storage.
  std::uint64_t compare(std::uint32_t slots_used);
  // After compare(): memory as it is now.
  State save();
  // After compare(): puts the checked-out state back.
  void undo();
  // After undo().
  void check_out(const State& state);

 private:
  static constexpr std::size_t kBlockSize = 128;
  using Block = std::array<std::uint32_t, kBlockSize / sizeof(std::uint32_t)>;
  static constexpr std::size_t kBlocksPerPage = kPageSize / kBlockSize;
  static_assert(kBlocksPerPage == std::tuple_size_v<Block>);

  struct alignas(64) Copy {
    std::byte bytes[kPageSize];
  };

  struct Page {
    std::byte* address;
    std::size_t first_hashed;  // block
    std::uint32_t pristine;
    std::uint32_t checked_out;
    std::byte* copy;  // as checked out
  };

  struct Change {
    std::uint32_t page;
    std::uint32_t block;
  };

  void adopt_new_pages(std::uint32_t slots_used);
  void adopt(Snapshot::Page page, std::uintptr_t first_hashed);
  static bool is_same_block(const std::byte* one, const std::byte* other);
  std::uint32_t intern(const void* bytes);

  Snapshot& snapshot_;
  const Slots& slots_;
  std::deque<Block> blocks_;
  HashIndex index_;
  std::vector<Page> pages_;
  std::deque<Copy> copies_;
  std::size_t process_pages_ = 0;
  std::vector<std::size_t> slot_pages_;
  std::uintptr_t scratch_end_ = layout::kScratch.begin;
  std::vector<Change> changes_;
};

}  // namespace plait
