// Thread ids, and sets of them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "memory/layout.hpp"
#include "memory/scratch.hpp"
#include "support/random.hpp"

namespace plait {

// The slot that a thread lives in. A later thread may get the id of one that has been joined.
enum class ThreadId : std::uint32_t { first = 0, none = ~0U };

constexpr std::uint32_t index(ThreadId id) { return static_cast<std::uint32_t>(id); }

// Up to 64 threads fit in a word. Larger sets grow into scratch memory, and so last for one execution.
class ThreadSet {
 public:
  ThreadSet() = default;
  ThreadSet(const ThreadSet&) = delete;
  ThreadSet& operator=(const ThreadSet&) = delete;
  ~ThreadSet() = default;

  // An id with its bit worked out, for those that come and go at every step.
  struct Member {
    explicit Member(ThreadId thread) : low_bit(index(thread) < 64 ? bit(thread) : 0), id(thread) {}
    std::uint64_t low_bit;
    ThreadId id;
  };

  void add(ThreadId id) { add(Member(id)); }
  void remove(ThreadId id) { remove(Member(id)); }
  [[gnu::always_inline]] void add(const Member& member) {
    low_ |= member.low_bit;
    if (member.low_bit == 0) [[unlikely]] {
      add_high(member.id);
    }
  }
  [[gnu::always_inline]] void remove(const Member& member) {
    low_ &= ~member.low_bit;
    if (member.low_bit == 0) [[unlikely]] {
      remove_high(member.id);
    }
  }
  [[nodiscard]] bool contains(ThreadId id) const { return (word(index(id) / 64) & bit(id)) != 0; }

  void add_all(const ThreadSet& other) {
    low_ |= other.low_;
    if (other.words_ != 0) [[unlikely]] {
      add_high(other);
    }
  }

  void remove_all(const ThreadSet& other) {
    low_ &= ~other.low_;
    if ((other.words_ & words_) != 0) [[unlikely]] {
      remove_high(other);
    }
  }

  void clear() { remove_all(*this); }
  void assign_common(const ThreadSet& one, const ThreadSet& other);
  // The members of `one` that are not in `other`.
  void assign_difference(const ThreadSet& one, const ThreadSet& other);

  [[nodiscard]] bool includes(const ThreadSet& other) const {
    if ((other.low_ & ~low_) != 0 || (other.words_ & ~words_) != 0) return false;
    std::uint64_t missing = 0;
    for_each_word(other.words_, [&](int i) { missing |= other.high_->bits[i] & ~high_->bits[i]; });
    return missing == 0;
  }

  [[nodiscard]] bool is_small() const { return high_ == nullptr; }
  [[nodiscard]] bool has_high_members() const { return words_ != 0; }
  // The members with ids below 64.
  [[nodiscard]] std::uint64_t low_bits() const { return low_; }

  [[nodiscard]] bool empty() const { return (low_ | words_) == 0; }

  [[nodiscard]] std::uint32_t size() const {
    if (is_small() && low_ < 256) [[likely]] {
      return kByte[low_][8];
    }
    return count_all();
  }

  // The member that has `rank` members before it.
  [[nodiscard]] ThreadId at(std::uint32_t rank) const {
    if (is_small() && low_ < 256) [[likely]] {
      return ThreadId{kByte[low_][rank]};
    }
    return search(rank);
  }

  // Any member, each as likely as another.
  [[nodiscard]] ThreadId draw(Random& random) const {
    if (is_small() && low_ < 256) [[likely]] {
      return at(random.below(size()));
    }
    return draw_among_many(random);
  }

  [[nodiscard]] bool has_several() const {
    const std::uint64_t first_high = words_ != 0 ? high_->bits[std::countr_zero(words_)] : 0;
    return (words_ & (words_ - 1)) != 0 || std::popcount(low_) + std::popcount(first_high) > 1;
  }

  // The first member whose id is at least `start`.
  [[nodiscard]] ThreadId next_from(std::uint32_t start) const {
    if (const std::uint64_t bits = word(start / 64) >> (start % 64))
      return ThreadId{start + std::countr_zero(bits)};
    const std::uint64_t later = start < kMaxThreads ? words_ & (~std::uint64_t{1} << (start / 64)) : 0;
    if (later == 0) return ThreadId::none;
    const std::uint32_t i = std::countr_zero(later);
    return ThreadId{(i * 64) + std::countr_zero(high_->bits[i])};
  }

  class Iterator {
   public:
    Iterator(const ThreadSet& set, ThreadId id) : set_(&set), id_(id) {}
    ThreadId operator*() const { return id_; }
    void operator++() { id_ = set_->next_from(index(id_) + 1); }
    bool operator==(ThreadId end) const { return id_ == end; }

   private:
    const ThreadSet* set_;
    ThreadId id_;
  };
  [[nodiscard]] Iterator begin() const { return {*this, next_from(0)}; }
  [[nodiscard]] static ThreadId end() { return ThreadId::none; }

 private:
  friend class LastingThreadSet;

  struct alignas(64) High {
    std::uint64_t bits[kMaxThreads / 64] = {};  // bits[0] stays zero
    bool was_dense = false;                     // at the last draw that counted them
  };

  // For each byte: the positions of its bits, and then their count.
  static constexpr auto kByte = [] {
    std::array<std::array<std::uint8_t, 9>, 256> table{};
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (std::uint8_t position = 0; position < 8; ++position) {
        if ((byte >> position & 1) != 0) table[byte][table[byte][8]++] = position;
      }
    }
    return table;
  }();

  static std::uint64_t bit(ThreadId id) { return std::uint64_t{1} << (index(id) % 64); }
  [[nodiscard]] std::uint64_t word(std::uint32_t i) const {
    if (i == 0) [[likely]] {
      return low_;
    }
    return !is_small() && i < kMaxThreads / 64 ? high_->bits[i] : 0;
  }

  template <class Visit>
  [[gnu::always_inline]] static void for_each_word(std::uint64_t words, Visit visit) {
    for (; words != 0; words &= words - 1) visit(std::countr_zero(words));
  }

  static std::uint32_t position_in(std::uint64_t bits, std::uint32_t rank);

  High& high();
  void add_high(ThreadId id);
  void remove_high(ThreadId id);
  void add_high(const ThreadSet& other);
  void remove_high(const ThreadSet& other);
  // The result has no high members outside `words`.
  template <class Combine>
  void assign_high(std::uint64_t words, const ThreadSet& one, const ThreadSet& other, Combine combine);
  [[nodiscard]] std::uint32_t count_all() const;
  [[nodiscard]] ThreadId search(std::uint32_t rank) const;
  [[nodiscard]] ThreadId draw_among_many(Random& random) const;
  // These two are for sets with high members.
  [[nodiscard]] ThreadId guess(Random& random) const;
  template <class Rank>
  ThreadId search_by(Rank rank_among) const;

  std::uint64_t low_ = 0;
  std::uint64_t words_ = 0;  // a bit for each high word that has members
  static_assert(kMaxThreads <= 64 * 64);
  High* high_ = nullptr;
};

// One with room of its own, so that it can outlast an execution. It is never small.
class LastingThreadSet : public ThreadSet {
 public:
  LastingThreadSet() { high_ = &room_; }

 private:
  High room_;
};

}  // namespace plait
