// Treiber's stack, as a free list of numbered blocks.
#pragma once

#include <atomic>

// The defaults are correct, and each is needed.
struct TreiberDesign {
  std::memory_order push = std::memory_order_release;
  std::memory_order read_top = std::memory_order_acquire;
  // Without a tag, a pop can succeed although its block has left the stack and come back: the ABA problem.
  bool tagged = true;
};

class TreiberStack {
 public:
  static constexpr unsigned kBlocks = 4;
  static constexpr unsigned kNone = kBlocks;

  explicit TreiberStack(TreiberDesign design = {}) : design_(design) {
    for (unsigned block = 0; block < kBlocks; ++block) below_[block] = block + 1;
  }

  unsigned pop() {
    for (;;) {
      unsigned top = top_.load(design_.read_top);
      const unsigned block = top % kTagUnit;
      if (block == kNone) return kNone;
      const unsigned below = below_[block].load(std::memory_order_relaxed);
      if (top_.compare_exchange_weak(top, successor(top, below), std::memory_order_relaxed)) return block;
    }
  }

  void push(unsigned block) {
    unsigned top = top_.load(std::memory_order_relaxed);
    do {
      below_[block].store(top % kTagUnit, std::memory_order_relaxed);
    } while (
        !top_.compare_exchange_weak(top, successor(top, block), design_.push, std::memory_order_relaxed));
  }

 private:
  // The low byte of top_ is a block, and the rest is the tag, which counts changes.
  static constexpr unsigned kTagUnit = 256;

  unsigned successor(unsigned top, unsigned block) const {
    return design_.tagged ? (top / kTagUnit + 1) * kTagUnit + block : block;
  }

  const TreiberDesign design_;
  std::atomic<unsigned> top_{0};
  std::atomic<unsigned> below_[kBlocks];
};
