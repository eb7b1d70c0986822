#include "memory/shared_memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <new>

#include "memory/heap.hpp"
#include "support/error.hpp"

extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t size);
extern "C" void __libc_free(void* block);

namespace plait {
namespace {

constexpr std::size_t kHeapLimit = layout::kSharedSize - SharedMemory::kFrontSize;

std::bitset<layout::kShared.size() / layout::kSharedSize> places_taken;
Heap* worker_heap = nullptr;
std::uintptr_t populated = 0;
std::uint64_t worker_blocks = 0;

// Every page fault makes the next reset scan for written pages, so the heap takes its faults in batches.
void populate_ahead() {
  const std::size_t ahead = std::clamp<std::size_t>(SharedMemory::bytes_in_use() / 8, 1 << 15, 1 << 24);
  const std::uintptr_t end = round_up(worker_heap->end() + ahead, system_page_size());
  madvise(pointer_to(populated), end - populated, MADV_POPULATE_WRITE);
  populated = end;
}

void* allocate(std::size_t size, std::size_t alignment) {
  // A sanitizer replaces the aligned call alone, and Plait must live long enough to say that it has met one.
  void* block = worker_heap != nullptr                   ? worker_heap->allocate(size, alignment, kHeapLimit)
                : alignment <= alignof(std::max_align_t) ? __libc_malloc(size)
                                                         : __libc_memalign(alignment, size);
  if (block == nullptr) throw std::bad_alloc();
  if (worker_heap == nullptr) return block;
  ++worker_blocks;
  if (worker_heap->end() > populated) populate_ahead();
  return block;
}

void release(void* block) {
  if (worker_heap == nullptr) {
    __libc_free(block);
  } else if (layout::kShared.contains(address_of(block))) {
    worker_heap->release(block);
    --worker_blocks;
  }
}

}  // namespace

SharedMemory::SharedMemory() {
  std::size_t place = 0;
  while (place < places_taken.size() && places_taken[place]) ++place;
  if (place == places_taken.size()) throw Error("too many workers at once; the limit is 256");
  range_.begin = layout::kShared.begin + (place * layout::kSharedSize);
  range_.end = range_.begin + layout::kSharedSize;
  map_fixed(range_, Mapping::shared);
  places_taken[place] = true;
}

SharedMemory::~SharedMemory() {
  munmap(front(), range_.size());
  places_taken[(range_.begin - layout::kShared.begin) / layout::kSharedSize] = false;
}

void* SharedMemory::front() const { return pointer_to(range_.begin); }

void SharedMemory::serve_allocations() const {
  populated = range_.begin + kFrontSize;
  worker_heap = pointer_to<Heap>(populated);
}

std::uint64_t SharedMemory::blocks_in_use() { return worker_blocks; }

std::size_t SharedMemory::bytes_in_use() {
  return worker_heap != nullptr ? worker_heap->end() - worker_heap->base() : 0;
}

}  // namespace plait

// These are not exported: they serve the runtime and its private copy of the C++ library alone.
void* operator new(std::size_t size) { return plait::allocate(size, plait::Heap::kGranule); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return plait::allocate(size, std::max(plait::Heap::kGranule, static_cast<std::size_t>(alignment)));
}
void operator delete(void* block) noexcept { plait::release(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { plait::release(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { plait::release(block); }
