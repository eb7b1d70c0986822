// The race detector's memory that a thread used last. Among many threads it has left the caches by the
// thread's next step.
#pragma once

namespace plait {

class Footprint {
 public:
  // The places need no first value: fetching from any address is harmless.
  Footprint() {}  // NOLINT(modernize-use-equals-default)

  void add(const void* one, const void* other) { pairs_[next_++ % kPairs] = {one, other}; }

  [[gnu::always_inline]] void prefetch() const {
#pragma GCC unroll 4
    for (const Pair& pair : pairs_) {
      __builtin_prefetch(pair.one);
      __builtin_prefetch(pair.other);
    }
  }

 private:
  static constexpr unsigned kPairs = 4;

  struct Pair {
    const void* one;
    const void* other;
  };

  unsigned next_ = 0;
  Pair pairs_[kPairs];
};

}  // namespace plait
