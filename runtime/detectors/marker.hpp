// Follows pointers from roots through a set of heap blocks, to find the blocks that nothing reaches.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "memory/layout.hpp"

namespace plait {

class Marker {
 public:
  // Says whether the word at an address is one that the program could still read.
  using IsAlive = bool (*)(std::uintptr_t word);

  // The blocks are in order of address.
  explicit Marker(const std::vector<Range>& blocks, IsAlive is_alive = nullptr)
      : unreached_(blocks.size()), is_alive_(is_alive) {
    for (const Range block : blocks) blocks_.push_back({block, false});
    if (!blocks.empty()) all_ = {blocks.front().begin, blocks.back().end + 1};
  }

  [[nodiscard]] bool is_done() const { return unreached_ == 0; }

  // Blocks that lie in the root are no part of it.
  void mark_from(Range root) {
    std::vector<Range> open;
    scan(root, true, open);
    while (!open.empty()) {
      const Range block = open.back();
      open.pop_back();
      scan(block, false, open);
    }
  }

  [[nodiscard]] std::vector<Range> leaked() const {
    std::vector<Range> ranges;
    for (const Block& block : blocks_) {
      if (!block.reached) ranges.push_back(block.range);
    }
    return ranges;
  }

 private:
  struct Block {
    Range range;
    bool reached;
  };

  void scan(Range range, bool is_root, std::vector<Range>& open) {
    for (std::uintptr_t at = round_up(range.begin, sizeof at); at + sizeof at <= range.end && !is_done();
         at += sizeof at) {
      Block* block = block_at(*pointer_to<std::uintptr_t>(at));
      if (block == nullptr || block->reached) continue;
      if ((is_root && block_at(at) != nullptr) || (is_alive_ != nullptr && !is_alive_(at))) continue;
      block->reached = true;
      --unreached_;
      open.push_back(block->range);
    }
  }

  // A pointer just past a block's end counts too.
  Block* block_at(std::uintptr_t address) {
    if (!all_.contains(address)) return nullptr;
    const auto after =
        std::ranges::upper_bound(blocks_, address, {}, [](const Block& block) { return block.range.begin; });
    return address <= after[-1].range.end ? &after[-1] : nullptr;
  }

  std::vector<Block> blocks_;
  Range all_;
  std::size_t unreached_;
  IsAlive is_alive_;
};

}  // namespace plait
