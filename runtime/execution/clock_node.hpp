// What a clock became by one join or assignment. A clock's nodes since it was last assigned to make its line.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include "memory/scratch.hpp"

namespace plait {

struct ClockNode {
  // Where a node lies in scratch memory, so a later node has a larger one. Zero is a clock that knows
  // nothing.
  using Place = std::uint32_t;
  static constexpr std::size_t kUnit = 4;

  static ClockNode& at(Place place) {
    return *pointer_to<ClockNode>(layout::kScratch.begin + (place * kUnit));
  }
  [[nodiscard]] Place place() const { return (address_of(this) - layout::kScratch.begin) / kUnit; }

  // The one before it in its line.
  [[nodiscard]] Place earlier() const { return replaces ? 0 : before; }

  Place before;
  Place source;
  // The source's own time, or else the last that it had heard.
  std::uint32_t time;
  std::uint16_t entry;
  bool is_own : 1;
  bool replaces : 1;
  bool is_visited;  // for ClockSearch
  Place line;       // for ReleaseIndex: the first node of it, or 0 until that is needed
};

// In the order in which they were made. Chunks grow, or they would scatter the records of threads and
// objects, which lie between them, over more pages than the processor keeps track of.
class ClockNodes {
  static constexpr std::uint32_t kSmallestChunk = 100;
  static constexpr std::uint32_t kLargestChunk = 1 << 16;
  static constexpr std::size_t kBytesFetchedAhead = 640;

  struct Chunk {
    std::span<ClockNode> nodes;
    Chunk* next;
  };

 public:
  class Cursor {
    friend ClockNodes;
    Chunk* chunk_ = nullptr;
    ClockNode* node_ = nullptr;
  };

  [[nodiscard]] bool has_room() const { return next_ != end_; }
  // It counts whole chunks.
  [[nodiscard]] std::uint32_t size() const { return size_; }

  void make_room() {
    const std::uint32_t count = std::clamp(size_ / 4, kSmallestChunk, kLargestChunk);
    auto* chunk = scratch::room_for<Chunk>();
    chunk->nodes = {static_cast<ClockNode*>(scratch::allocate(count * sizeof(ClockNode))), count};
    (last_ != nullptr ? last_->next : first_) = chunk;
    last_ = chunk;
    size_ += count;
    next_ = chunk->nodes.data();
    end_ = next_ + count;
  }
  void give_up_room() { end_ = next_; }
  // To be filled in.
  ClockNode& add() {
    __builtin_prefetch(pointer_to(address_of(next_) + kBytesFetchedAhead), 1);
    return *next_++;
  }

  // Calls visit(node) for each that the cursor has yet to pass. There must be some node.
  template <class Visit>
  void catch_up(Cursor& cursor, Visit visit) const {
    if (cursor.chunk_ == nullptr) cursor.node_ = (cursor.chunk_ = first_)->nodes.data();
    while (cursor.node_ != next_) {
      if (cursor.node_ == std::to_address(cursor.chunk_->nodes.end()))
        cursor.node_ = (cursor.chunk_ = cursor.chunk_->next)->nodes.data();
      visit(*cursor.node_++);
    }
  }

 private:
  ClockNode* next_ = nullptr;
  ClockNode* end_ = nullptr;
  Chunk* first_ = nullptr;
  Chunk* last_ = nullptr;
  std::uint32_t size_ = 0;
};

}  // namespace plait
