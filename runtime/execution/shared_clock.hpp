// A vector clock for many threads, which shares what it can with other clocks.
//
// Its times lie in blocks, which a table lists, and both are copied only to be changed. Clocks mostly agree
// on threads that have ended or are far away, so a join looks at the few blocks that differ.
//
// When a thousand threads take turns at a lock, each learns of nearly all the others at every turn. But what
// it learns is just the lock's clock, which has grown out of its own. So a table has a version in a lineage,
// and of two in one lineage the later includes the earlier.
#pragma once

#include <algorithm>
#include <cstdint>

namespace plait {

class SharedClock {
  static constexpr std::uint32_t kBlockSize = 64;

  struct alignas(64) Block {
    std::uint32_t times[kBlockSize];
    std::uint32_t users;
    Block* next_spare;
  };

  struct Version {
    [[nodiscard]] bool includes(Version other) const {
      return lineage == other.lineage && number >= other.number;
    }

    std::uint32_t lineage = 0;
    std::uint32_t number = 0;
  };

  // Its blocks follow it in memory.
  struct Table {
    [[nodiscard]] Block** blocks() { return reinterpret_cast<Block**>(this + 1); }
    [[nodiscard]] bool includes(const Table& other) const {
      return version.includes(other.version) || source.includes(other.version);
    }

    std::uint32_t size;
    std::uint32_t users;
    Version version;
    Version source;     // the last one of another lineage that it took in
    bool is_continued;  // another table has the lineage's next version
    Table* next_spare;
  };

 public:
  SharedClock() = default;
  SharedClock(const SharedClock&) = delete;
  SharedClock& operator=(const SharedClock& other);
  ~SharedClock() = default;

  // Tables and blocks lie in scratch memory, and spare ones wait here. Each execution needs its own.
  struct Pool {
    Table* spare_tables[4] = {};  // by size
    Block* spare_blocks = nullptr;
    Block* zeros = nullptr;
    std::uint32_t lineages = 0;
  };
  static void draw_on(Pool& pool) { pool_ = &pool; }

  [[nodiscard]] std::uint32_t operator[](std::uint32_t entry) const {
    return std::max(entry == ahead_entry_ ? ahead_time_ : 0, in_table(entry));
  }

  // For the entry of the thread that has this clock, which changes often and which nobody else knows yet.
  void set_own(std::uint32_t entry, std::uint32_t time) {
    if (ahead_entry_ != entry && ahead_time_ > in_table(ahead_entry_)) raise(ahead_entry_, ahead_time_);
    ahead_entry_ = entry;
    ahead_time_ = time;
  }

  void join(const SharedClock& other);

 private:
  [[nodiscard]] std::uint32_t in_table(std::uint32_t entry) const {
    if (table_ == nullptr || entry / kBlockSize >= table_->size) return 0;
    return table_->blocks()[entry / kBlockSize]->times[entry % kBlockSize];
  }

  static Block& make_block();
  static void let_go(Block& block);
  static void let_go(Table& table);
  static Block& join(Block& mine, Block& theirs);

  void share(Table* table);
  Table& table_to_change(std::uint32_t size);
  void raise(std::uint32_t entry, std::uint32_t time);
  void join_unrelated(Table& theirs);

  static inline Pool* pool_ = nullptr;

  Table* table_ = nullptr;
  // One entry may be ahead of the table.
  std::uint32_t ahead_entry_ = 0;
  std::uint32_t ahead_time_ = 0;
};

}  // namespace plait
