// The allocator. Outside executions it is the C library's, under the names that cannot be interposed.
#include <algorithm>
#include <bit>
#include <cstring>

#include "memory/sanitizer.hpp"
#include "model/arenas.hpp"
#include "shims/shim.hpp"

extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* block);
}

namespace plait {
namespace {

void* allocate(Execution& execution, std::size_t size, std::size_t alignment = 1, bool zeroed = false) {
  void* block = Arenas::of(execution).allocate(size, alignment, zeroed);
  if (block == nullptr) errno = ENOMEM;
  return block;
}

bool is_ours(const void* block) { return layout::kAll.contains(address_of(block)); }

}  // namespace

PLAIT_SHIM(void*, malloc, std::size_t size) {
  if (running == nullptr) return __libc_malloc(size);
  PLAIT_ENTER();
  return allocate(execution, size);
}

PLAIT_SHIM(void, free, void* block) {
  if (running == nullptr) {
    // Libraries that the runtime calls get their blocks from the sanitizer.
    if (sanitizer::checks_addresses && sanitizer::release_if_owned(block)) return;
    if (!is_ours(block)) __libc_free(block);
    return;
  }
  if (block == nullptr) return;
  PLAIT_ENTER(block);
  Arenas::of(execution).release(block);
}

PLAIT_SHIM(void*, calloc, std::size_t count, std::size_t size) {
  std::size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
  if (running == nullptr) {
    void* table = Slots::claim_module_table(total);
    return table != nullptr ? table : __libc_calloc(count, size);
  }
  PLAIT_ENTER();
  return allocate(execution, total, 1, true);
}

PLAIT_SHIM(std::size_t, malloc_usable_size, void* block) {
  return is_ours(block) ? Heap::Header::of(block).size : PLAIT_REAL(malloc_usable_size)(block);
}

PLAIT_SHIM(void*, realloc, void* block, std::size_t size) {
  if (running == nullptr && !is_ours(block)) return __libc_realloc(block, size);
  if (block == nullptr) return plait_shim_malloc(size);
  if (running != nullptr && size != 0 && layout::kArenas.contains(address_of(block))) {
    // Growing in place keeps a buffer that grows by small steps from being copied at each one.
    Heap::Header& header = Heap::Header::of(block);
    if (header.state == Heap::Header::State::live && size >= header.size && size <= header.capacity() &&
        size > 1024) {
      header.size = size;
      return block;
    }
  }
  void* moved = size != 0 ? plait_shim_malloc(size) : nullptr;
  if (moved == nullptr && size != 0) return nullptr;
  if (moved != nullptr) std::memmove(moved, block, std::min(size, plait_shim_malloc_usable_size(block)));
  plait_shim_free(block);
  return moved;
}

PLAIT_SHIM(void*, memalign, std::size_t alignment, std::size_t size) {
  if (running == nullptr) return __libc_memalign(alignment, size);
  PLAIT_ENTER();
  return allocate(execution, size, std::bit_ceil(std::min(alignment, SIZE_MAX / 2)));
}

PLAIT_SHIM(int, posix_memalign, void** result, std::size_t alignment, std::size_t size) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* block = plait_shim_memalign(alignment, size);
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

PLAIT_SHIM(void*, aligned_alloc, std::size_t alignment, std::size_t size) {
  return plait_shim_memalign(alignment, size);
}
PLAIT_SHIM(void*, valloc, std::size_t size) { return plait_shim_memalign(system_page_size(), size); }
PLAIT_SHIM(void*, pvalloc, std::size_t size) { return plait_shim_valloc(round_up(size, system_page_size())); }

}  // namespace plait
