// A vector clock for many threads, which copies and joins in constant time where it can.
//
// When a thousand threads take turns at a lock, each learns of nearly all the others at every turn. But what
// it learns is just the lock's clock, which has one entry more than before. So clocks share a ledger: the
// newest values, and a log of changes that leads back to older ones. A clock is a version in a ledger, and of
// two versions in one lineage the later includes the earlier. Only unrelated clocks are joined entry by
// entry.
#pragma once

#include <cstdint>
#include <span>

namespace plait {

// Each of so many times becomes the later of itself and its counterpart.
template <std::uint32_t kCount>
[[gnu::always_inline]] inline void raise_times(std::uint32_t* mine, const std::uint32_t* theirs) {
  using Four [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = std::uint32_t;
#pragma GCC unroll 8
  for (std::uint32_t i = 0; i < kCount; i += 4) {
    Four& target = *reinterpret_cast<Four*>(mine + i);
    const Four source = *reinterpret_cast<const Four*>(theirs + i);
    target = target < source ? source : target;
  }
}

class SharedClock {
 public:
  SharedClock() = default;
  SharedClock(const SharedClock&) = delete;
  SharedClock& operator=(const SharedClock& other);
  ~SharedClock() = default;

  // Ledgers lie in scratch memory, and spare ones wait here. Each execution needs its own.
  struct Ledger;
  struct Pool {
    Ledger* spare[8] = {};  // by size
    std::uint32_t lineages = 0;
  };
  static void draw_on(Pool& pool) { pool_ = &pool; }

  [[nodiscard]] std::uint32_t operator[](std::uint32_t entry) const;
  // For the entry of the thread that has this clock, which changes often and which nobody else knows yet.
  void set_own(std::uint32_t entry, std::uint32_t time);
  void join(const SharedClock& other);
  void clear() { *this = SharedClock(); }

 private:
  struct Version {
    std::uint32_t lineage = 0;
    std::uint32_t number = 0;
  };

  [[nodiscard]] std::uint32_t in_ledger(std::uint32_t entry) const;
  [[nodiscard]] std::span<const std::uint32_t> values(std::span<std::uint32_t> room) const;
  void share(Ledger* ledger, std::uint32_t version);
  void append(std::uint32_t entry, std::uint32_t time);
  void move_to_new_ledger(std::size_t size);
  void join_ledger(const SharedClock& other);
  void join_unrelated(const SharedClock& other);

  static inline Pool* pool_ = nullptr;

  Ledger* ledger_ = nullptr;
  std::uint32_t version_ = 0;
  // One entry may be ahead of the ledger.
  std::uint32_t ahead_entry_ = 0;
  std::uint32_t ahead_time_ = 0;
  Version included_;  // the last one of another lineage that was joined
};

}  // namespace plait
