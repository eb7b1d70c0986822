#include "execution/shared_clock.hpp"

#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "memory/scratch.hpp"
#include "support/processor.hpp"

namespace plait {
namespace {

// A table has room for 8, 16, 32 or 64 blocks.
constexpr std::uint32_t kSmallestTable = 8;
int class_of(std::uint32_t size) { return std::bit_width((size - 1) / kSmallestTable); }

struct Leads {
  bool mine;
  bool theirs;
};

// Writes the later of each two of 64 times, and says who has some time that is later than the other's.
[[gnu::always_inline]] inline Leads take_later(std::uint32_t* later, const std::uint32_t* mine,
                                               const std::uint32_t* theirs) {
  return processor::with_widest_vectors([=](auto size) {
    constexpr std::size_t kSize = decltype(size)::value;
    using Times [[gnu::vector_size(kSize), gnu::aligned(4), gnu::may_alias]] = std::uint32_t;
    Times my_lead{};
    Times their_lead{};
#pragma GCC unroll 16
    for (std::size_t i = 0; i < 64; i += kSize / 4) {
      const Times one = *reinterpret_cast<const Times*>(mine + i);
      const Times other = *reinterpret_cast<const Times*>(theirs + i);
      const Times most = one < other ? other : one;
      *reinterpret_cast<Times*>(later + i) = most;
      my_lead |= most ^ other;
      their_lead |= most ^ one;
    }
    std::uint64_t words[2][kSize / 8];
    std::memcpy(words[0], &my_lead, kSize);
    std::memcpy(words[1], &their_lead, kSize);
#pragma GCC unroll 8
    for (std::size_t i = 1; i < kSize / 8; ++i) {
      words[0][0] |= words[0][i];
      words[1][0] |= words[1][i];
    }
    return Leads{words[0][0] != 0, words[1][0] != 0};
  });
}

}  // namespace

// It has one user, and its times are left to the caller.
inline SharedClock::Block& SharedClock::make_block() {
  Block*& spare = pool_->spare_blocks;
  Block& block = spare != nullptr ? *std::exchange(spare, spare->next_spare) : *scratch::room_for<Block>();
  block.users = 1;
  return block;
}

inline void SharedClock::let_go(Block& block) {
  // Which blocks go is hard to guess, so this has no branch.
  block.next_spare = pool_->spare_blocks;
  pool_->spare_blocks = --block.users == 0 ? &block : block.next_spare;
}

inline void SharedClock::let_go(Table& table) {
  if (--table.users != 0) return;
  for (Block* block : std::span(table.blocks(), table.size)) let_go(*block);
  table.next_spare = std::exchange(pool_->spare_tables[class_of(table.size)], &table);
}

inline void SharedClock::share(Table* table) {
  if (table != nullptr) ++table->users;
  if (Table* old = std::exchange(table_, table)) let_go(*old);
}

SharedClock& SharedClock::operator=(const SharedClock& other) {
  if (this == &other) return *this;
  share(other.table_);
  ahead_entry_ = other.ahead_entry_;
  ahead_time_ = other.ahead_time_;
  return *this;
}

// One that no other clock has, with at least so many blocks and a new version.
SharedClock::Table& SharedClock::table_to_change(std::uint32_t size) {
  static_assert(kSmallestTable * kBlockSize << (std::extent_v<decltype(Pool::spare_tables)> - 1) >=
                kMaxThreads);
  Table none{.is_continued = true};
  Table& old = table_ != nullptr ? *table_ : none;
  if (old.users != 1 || old.size < size) {
    size = std::max(size, old.size);
    Table*& spare = pool_->spare_tables[class_of(size)];
    const std::size_t bytes = sizeof(Table) + (sizeof(void*) * kSmallestTable << class_of(size));
    Table& fresh = spare != nullptr ? *std::exchange(spare, spare->next_spare)
                                    : *static_cast<Table*>(scratch::allocate(bytes));
    fresh = {size, 1, old.version, old.source, std::exchange(old.is_continued, true)};
    for (std::uint32_t i = 0; i < old.size; ++i) ++(fresh.blocks()[i] = old.blocks()[i])->users;
    for (std::uint32_t i = old.size; i < size; ++i) {
      if (pool_->zeros == nullptr) *(pool_->zeros = &make_block()) = {.users = 1};
      ++(fresh.blocks()[i] = pool_->zeros)->users;
    }
    if (std::exchange(table_, &fresh) != nullptr) let_go(old);
  }
  if (std::exchange(table_->is_continued, false)) {
    table_->source = std::exchange(table_->version, {++pool_->lineages, 0});
  } else {
    ++table_->version.number;
  }
  return *table_;
}

void SharedClock::raise(std::uint32_t entry, std::uint32_t time) {
  Block*& block = table_to_change((entry / kBlockSize) + 1).blocks()[entry / kBlockSize];
  if (block->users != 1) {
    Block& copy = make_block();
    std::memcpy(copy.times, block->times, sizeof copy.times);
    --std::exchange(block, &copy)->users;
  }
  block->times[entry % kBlockSize] = time;
}

void SharedClock::join(const SharedClock& other) {
  if (other.table_ != nullptr && other.table_ != table_) {
    if (table_ == nullptr || other.table_->includes(*table_)) {
      share(other.table_);
    } else if (!table_->includes(*other.table_)) {
      join_unrelated(*other.table_);
    }
  }
  if (other.ahead_time_ <= (*this)[other.ahead_entry_]) return;
  if (ahead_entry_ == other.ahead_entry_ || ahead_time_ <= in_table(ahead_entry_)) {
    ahead_entry_ = other.ahead_entry_;
    ahead_time_ = other.ahead_time_;
  } else {
    raise(other.ahead_entry_, other.ahead_time_);
  }
}

// The caller becomes a user of the result, which is one of the two if that will do. Of equal blocks the same
// one always wins, so that clocks come to share it.
SharedClock::Block& SharedClock::join(Block& mine, Block& theirs) {
  Block& later = make_block();
  const Leads leads = take_later(later.times, mine.times, theirs.times);
  if (leads.mine && leads.theirs) return later;
  let_go(later);
  Block& kept = leads.mine || (!leads.theirs && &mine < &theirs) ? mine : theirs;
  ++kept.users;
  return kept;
}

void SharedClock::join_unrelated(Table& theirs) {
  bool is_changing = false;
  if (table_->size < theirs.size) {
    table_to_change(theirs.size);
    is_changing = true;
  }
  std::uint64_t differing = 0;
  for (std::uint32_t i = theirs.size; i-- > 0;)
    differing = (2 * differing) + (table_->blocks()[i] != theirs.blocks()[i] ? 1 : 0);
  for (; differing != 0; differing &= differing - 1) {
    const int i = std::countr_zero(differing);
    Block* block = &join(*table_->blocks()[i], *theirs.blocks()[i]);
    if (block != table_->blocks()[i]) {
      if (!std::exchange(is_changing, true)) table_to_change(theirs.size);
      std::swap(block, table_->blocks()[i]);
    }
    let_go(*block);
  }
  table_->source = theirs.version;
}

}  // namespace plait
