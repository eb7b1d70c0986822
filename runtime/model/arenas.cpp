#include "model/arenas.hpp"

#include <algorithm>
#include <cstring>

#include "detectors/races.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostRestingBytes = std::size_t{4} << 20;
// Without hooks, a pattern in freed memory is all that makes a late use go wrong.
constexpr std::size_t kMostPoisonedBytes = 256;
constexpr int kPoison = 0xdd;
// Up to this size a request may be meant; a larger one is a test of failing allocation.
constexpr std::size_t kLargestSeriousRequest = std::size_t{1} << 38;

}  // namespace

[[gnu::always_inline]] inline void Arenas::mark(Range range, bool freed) {
  const std::uint32_t arena = Slots::index_of_arena(range.begin);
  const std::size_t first = range.begin % layout::kArenaSize / Heap::kGranule;
  const std::size_t last = first + (range.size() / Heap::kGranule) - 1;
  scratch::grow(freed_, arena + 1);
  std::span<std::uint64_t>& bits = freed_[arena];
  scratch::grow(bits, (last / 64) + 1);
  std::uint64_t mask = ~std::uint64_t{0} << (first % 64);
  for (std::size_t word = first / 64; word <= last / 64; ++word, mask = ~std::uint64_t{0}) {
    if (word == last / 64) mask &= ~std::uint64_t{0} >> (63 - (last % 64));
    bits[word] = freed ? bits[word] | mask : bits[word] & ~mask;
  }
}

[[gnu::always_inline]] inline void Arenas::rest(void* block) {
  Resting* entry = unused_ != nullptr ? std::exchange(unused_, unused_->next) : &scratch::make<Resting>();
  *entry = {block, nullptr};
  (oldest_ != nullptr ? newest_->next : oldest_) = entry;
  newest_ = entry;
  resting_bytes_ += Heap::Header::of(block).capacity();
  while (resting_bytes_ > kMostRestingBytes && oldest_ != newest_) {
    Resting* rested = std::exchange(oldest_, oldest_->next);
    resting_bytes_ -= Heap::Header::of(rested->block).capacity();
    Slots::arena(Slots::index_of_arena(address_of(rested->block))).release(rested->block);
    rested->next = std::exchange(unused_, rested);
  }
}

void Arenas::hand_out_again(Execution& execution, Range range) {
  if (RaceDetector* races = execution.attachments.races) races->forget(range);
  // A real allocator orders the memory's old life before its new one, so no old store to it may be read.
  execution.self().clock.raise_library_step(static_cast<std::uint32_t>(execution.scene().steps));
}

void* Arenas::allocate(std::size_t size, std::size_t alignment, bool zeroed) {
  Thread& self = execution_.self();
  Heap& arena = Slots::arena(index(self.id));
  const std::uintptr_t untouched = arena.end();
  void* block = arena.allocate(size, std::max(alignment, Heap::kGranule), layout::kArenaSize);
  if (block == nullptr) [[unlikely]] {
    if (size > kLargestSeriousRequest) return nullptr;
    execution_.refuse("A thread has allocated more than 4 GB in one execution, which is Plait's limit.");
  }
  if (address_of(block) < untouched) [[unlikely]] {
    const Range range{address_of(block), address_of(block) + Heap::Header::of(block).capacity()};
    mark(range, false);
    execution_.outcome().reused_blocks = true;
    if (zeroed) std::memset(block, 0, size);
    hand_out_again(execution_, range);
  }
  self.arena_end = arena.end();
  execution_.charge(1);
  ++self.outside_writes;
  if (Recorder* recorder = execution_.recorder()) [[unlikely]] {
    recorder->allocated(self, address_of(block), size);
  }
  return block;
}

void Arenas::release(void* block) {
  // Older blocks stay as they are: the execution's writes are about to be undone anyway.
  if (!layout::kArenas.contains(address_of(block))) {
    if (Slots::index_of_stack(address_of(block)) && !Slots::is_module_table(block)) {
      fail(FailureKind::crash, "A thread frees memory that is on a stack.", address_of(block));
    }
    return;
  }
  Heap::Header& header = Heap::Header::of(block);
  if (header.state == Heap::Header::State::freed) {
    fail(FailureKind::double_free, "A block is freed for the second time.", address_of(block));
  }
  if (header.state != Heap::Header::State::live || header.size > header.capacity()) {
    fail(FailureKind::crash,
         "A thread frees something that malloc did not return, or the heap is overwritten.",
         address_of(block));
  }
  const Range range{address_of(block), address_of(block) + header.capacity()};
  if (RaceDetector* races = execution_.attachments.races)
    races->free({range.begin, range.begin + header.size}, range);
  if (execution_.is_watched()) check_objects(range);
  if (Recorder* recorder = execution_.recorder()) [[unlikely]] {
    recorder->freed(execution_.self(), range.begin);
  }
  ++execution_.self().outside_writes;
  header.state = Heap::Header::State::freed;
  mark(range, true);
  if (execution_.rules().canonical) {
    std::memset(block, kPoison, range.size());
    Slots::arena(Slots::index_of_arena(range.begin)).release(block);
  } else {
    std::memset(block, kPoison, std::min(range.size(), kMostPoisonedBytes));
    rest(block);
  }
}

// Freeing a mutex or an atomic does not commute with using it.
void Arenas::check_objects(Range range) {
  const AddressMap<Object>& objects = execution_.objects();
  if (range.size() < objects.size() * 4) {
    for (std::uintptr_t address = range.begin; address < range.end; ++address) {
      if (objects.find(address) != nullptr) execution_.touch(address, Access::write);
    }
    return;
  }
  objects.for_each([&](const Object& object) {
    if (range.contains(object.address)) execution_.touch(object.address, Access::write);
  });
}

void Arenas::fail(FailureKind kind, const char* message, std::uintptr_t address) const {
  if (Recorder* recorder = execution_.recorder()) {
    const Object* object = execution_.objects().find(address);
    // A free is about the whole block, and not about whatever lies at its start.
    if (kind == FailureKind::use_after_free) {
      recorder->trace().failing_object =
          recorder->index_of(execution_, address, object != nullptr ? object->kind : ObjectKind::memory);
    }
    recorder->show_block(address);
  }
  execution_.fail(kind, message);
}

}  // namespace plait
