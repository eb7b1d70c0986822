// The compiler's hooks for plain reads and writes.
#include <cstring>

#include "model/arenas.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

void access(const void* address) {
  if (running == nullptr) return;
  PLAIT_ENTER();
  Arenas::check_use(execution, address_of(address));
}

}  // namespace

#define PLAIT_ACCESSES(size)                                                        \
  PLAIT_SHIM(void, __tsan_read##size, void* address) { access(address); }           \
  PLAIT_SHIM(void, __tsan_write##size, void* address) { access(address); }          \
  PLAIT_SHIM(void, __tsan_unaligned_read##size, void* address) { access(address); } \
  PLAIT_SHIM(void, __tsan_unaligned_write##size, void* address) { access(address); }

PLAIT_ACCESSES(1)
PLAIT_ACCESSES(2)
PLAIT_ACCESSES(4)
PLAIT_ACCESSES(8)
PLAIT_ACCESSES(16)

PLAIT_SHIM(void, __tsan_read_range, void* address, std::size_t /*size*/) { access(address); }
PLAIT_SHIM(void, __tsan_write_range, void* address, std::size_t /*size*/) { access(address); }
PLAIT_SHIM(void, __tsan_vptr_read, void* address) { access(address); }
PLAIT_SHIM(void, __tsan_vptr_update, void* address, void* /*value*/) { access(address); }

// Clang calls these in place of the C library's.
PLAIT_SHIM(void*, __tsan_memmove, void* to, const void* from, std::size_t size) {
  if (size == 0) return to;
  plait_shim___tsan_read_range(const_cast<void*>(from), size);
  plait_shim___tsan_write_range(to, size);
  return std::memmove(to, from, size);
}

PLAIT_SHIM(void*, __tsan_memcpy, void* to, const void* from, std::size_t size) {
  return plait_shim___tsan_memmove(to, from, size);
}

PLAIT_SHIM(void*, __tsan_memset, void* to, int byte, std::size_t size) {
  if (size != 0) plait_shim___tsan_write_range(to, size);
  return std::memset(to, byte, size);
}

PLAIT_SHIM(void, __tsan_init) {}
PLAIT_SHIM(void, __tsan_func_entry, void* /*caller*/) {}
PLAIT_SHIM(void, __tsan_func_exit) {}

}  // namespace plait
