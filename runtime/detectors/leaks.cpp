#include "detectors/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "memory/mappings.hpp"

namespace plait {
namespace {

class Marker {
 public:
  explicit Marker(std::uint32_t arenas) {
    for (std::uint32_t arena = 0; arena < arenas; ++arena) {
      Slots::arena(arena).for_each_block([&](std::uintptr_t block, const Heap::Header& header) {
        if (header.state == Heap::Header::State::live)
          blocks_.push_back({{block, block + header.size}, false});
      });
    }
    unreached_ = blocks_.size();
  }

  [[nodiscard]] bool is_done() const { return unreached_ == 0; }

  void mark_from(Range root) {
    for (std::vector<Range> open{root}; !open.empty() && !is_done();) {
      const Range range = open.back();
      open.pop_back();
      for (std::uintptr_t at = round_up(range.begin, sizeof at); at + sizeof at <= range.end;
           at += sizeof at) {
        if (Block* block = reach(*pointer_to<std::uintptr_t>(at))) open.push_back(block->range);
      }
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

  Block* reach(std::uintptr_t address) {
    if (!layout::kArenas.contains(address)) return nullptr;
    const auto after =
        std::ranges::upper_bound(blocks_, address, {}, [](const Block& block) { return block.range.begin; });
    if (after == blocks_.begin() || address > after[-1].range.end || std::exchange(after[-1].reached, true))
      return nullptr;
    --unreached_;
    return &after[-1];
  }

  std::vector<Block> blocks_;
  std::size_t unreached_;
};

}  // namespace

void check_leaks(Execution& execution, const std::vector<const void*>& kept) {
  Marker marker(execution.scene().thread_count());
  marker.mark_from({address_of(kept.data()), address_of(kept.data() + kept.size())});
  for (std::uint32_t slot = 0; slot < execution.scene().thread_count(); ++slot) {
    const Thread& thread = execution.thread(ThreadId{slot});
    if (thread.state != ThreadState::finished) marker.mark_from(thread.live_stack());
    marker.mark_from({thread.stack.end, execution.stage().slots[slot].control.end});
  }
  if (marker.is_done()) return;
  for (const Range region : writable_regions()) {
    if (marker.is_done()) return;
    execution.charge(region.size() / 256);
    marker.mark_from(region);
  }
  const std::vector<Range> leaked = marker.leaked();
  if (leaked.empty()) return;
  std::size_t bytes = 0;
  for (const Range block : leaked) bytes += block.size();
  if (Recorder* recorder = execution.recorder()) {
    for (std::size_t i = 0; i < std::min<std::size_t>(leaked.size(), 3); ++i)
      recorder->show_block(leaked[i].begin);
  }
  execution.fail(FailureKind::leak,
                 fmt::format("At the end, nothing points to {} block{} of {} bytes.", leaked.size(),
                             leaked.size() == 1 ? "" : "s, a total", bytes),
                 1);
}

}  // namespace plait
