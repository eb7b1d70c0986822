#include "memory/state_store.hpp"

#include <algorithm>
#include <cstring>

#include "memory/scratch.hpp"

namespace plait {

HashIndex::Entry& HashIndex::find(std::uint64_t hash) {
  for (std::size_t i = hash;; ++i) {
    Entry& entry = entries_[i & (entries_.size() - 1)];
    if (entry.hash == hash || entry.value == kAbsent) return entry;
  }
}

std::uint32_t& HashIndex::operator[](std::uint64_t hash) {
  if (size_ * 3 > entries_.size() * 2) {
    for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(entries_.size() * 2))) {
      if (entry.value != kAbsent) find(entry.hash) = entry;
    }
  }
  Entry& entry = find(hash);
  if (entry.value == kAbsent) ++size_;
  entry.hash = hash;
  return entry.value;
}

std::uint32_t StateStore::intern(const void* bytes) {
  std::uint32_t& number = index_[hash_bytes(bytes, kBlockSize)];
  if (number == HashIndex::kAbsent) {
    number = static_cast<std::uint32_t>(blocks_.size());
    std::memcpy(blocks_.emplace_back().data(), bytes, kBlockSize);
  }
  return number;
}

void StateStore::adopt(Snapshot::Page page, std::uintptr_t first_hashed) {
  std::byte* copy = copies_.emplace_back().bytes;
  if (page.pristine != nullptr) std::memcpy(copy, page.pristine, kPageSize);
  Block list;
  for (std::size_t i = 0; i < kBlocksPerPage; ++i) list[i] = intern(&copy[i * kBlockSize]);
  const std::uint32_t pristine = intern(list.data());
  const std::size_t skipped = first_hashed - std::min(first_hashed, address_of(page.address));
  pages_.push_back({page.address, round_up(skipped, kBlockSize) / kBlockSize, pristine, pristine, copy});
}

// Stacks and the runtime's own memory are saved like the rest, but hashed by those who know what in them is
// alive.
void StateStore::adopt_new_pages(std::uint32_t slots_used) {
  snapshot_.find_written(slots_used);
  while (process_pages_ < snapshot_.process_pages().size())
    adopt(snapshot_.process_pages()[process_pages_++], 0);
  slot_pages_.resize(std::max<std::size_t>(slot_pages_.size(), slots_used));
  for (std::uint32_t slot = 0; slot < slots_used; ++slot) {
    const std::vector<Snapshot::Page>& written = snapshot_.slot_pages(slot);
    while (slot_pages_[slot] < written.size()) adopt(written[slot_pages_[slot]++], slots_[slot].stack.end);
  }
  for (; scratch_end_ < scratch::used().end; scratch_end_ += kPageSize) {
    adopt({pointer_to(scratch_end_), nullptr}, layout::kScratch.end);
  }
}

// For so few bytes this is quicker than a call of memcmp.
bool StateStore::is_same_block(const std::byte* one, const std::byte* other) {
  using Lanes [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
  Lanes difference{};
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kBlockSize; i += sizeof difference) {
    difference |= *reinterpret_cast<const Lanes*>(one + i) ^ *reinterpret_cast<const Lanes*>(other + i);
  }
  return (difference[0] | difference[1]) == 0;
}

std::uint64_t StateStore::compare(std::uint32_t slots_used) {
  adopt_new_pages(slots_used);
  changes_.clear();
  std::uint64_t difference = 0;
  for (std::uint32_t number = 0; number < pages_.size(); ++number) {
    const Page& page = pages_[number];
    if (std::memcmp(page.address, page.copy, kPageSize) == 0) continue;
    for (std::uint32_t block = 0; block < kBlocksPerPage; ++block) {
      const std::byte* now = page.address + (block * kBlockSize);
      const std::byte* before = &page.copy[block * kBlockSize];
      if (is_same_block(now, before)) continue;
      changes_.push_back({number, block});
      if (block < page.first_hashed) continue;
      difference +=
          hash_bytes(now, kBlockSize, address_of(now)) - hash_bytes(before, kBlockSize, address_of(now));
    }
  }
  return difference;
}

StateStore::State StateStore::save() {
  State state(pages_.size());
  std::ranges::transform(pages_, state.begin(), &Page::checked_out);
  for (auto change = changes_.begin(); change != changes_.end();) {
    const std::uint32_t number = change->page;
    Block list = blocks_[state[number]];
    for (; change != changes_.end() && change->page == number; ++change) {
      list[change->block] = intern(pages_[number].address + (change->block * kBlockSize));
    }
    state[number] = intern(list.data());
  }
  return state;
}

void StateStore::undo() {
  for (const auto [page, block] : changes_) {
    std::memcpy(pages_[page].address + (block * kBlockSize), &pages_[page].copy[block * kBlockSize],
                kBlockSize);
  }
  changes_.clear();
}

void StateStore::check_out(const State& state) {
  for (std::size_t number = 0; number < pages_.size(); ++number) {
    Page& page = pages_[number];
    const std::uint32_t wanted = number < state.size() ? state[number] : page.pristine;
    if (wanted == page.checked_out) continue;
    const Block& before = blocks_[std::exchange(page.checked_out, wanted)];
    const Block& list = blocks_[wanted];
    for (std::size_t i = 0; i < kBlocksPerPage; ++i) {
      if (list[i] == before[i]) continue;
      std::memcpy(&page.copy[i * kBlockSize], blocks_[list[i]].data(), kBlockSize);
      std::memcpy(page.address + (i * kBlockSize), blocks_[list[i]].data(), kBlockSize);
    }
  }
}

}  // namespace plait
