// The compiler's hooks for plain reads and writes, single or many at once.
#include <cstring>

#include "model/plain_access.hpp"
#include "shims/shim.hpp"

namespace plait {

#define PLAIT_ACCESS(address, size, kind) \
  plain_access(execution, execution.self(), address_of(address), size, kind)

namespace {

// A hook jumps to these two, so their caller is the program.
[[gnu::noinline]] void access_fully(void* address, std::size_t size, std::uint8_t kind) {
  if (running == nullptr) return;
  PLAIT_ENTER(address);
  PLAIT_ACCESS(address, size, kind);
}

template <std::size_t kSize, std::uint8_t kKind>
[[gnu::noinline]] void access_among_many(void* address) {
  if (!plain_access_among_many<kSize, kKind>(Execution::current(), address_of(address),
                                             address_of(__builtin_return_address(0))))
    access_fully(address, kSize, kKind);
}

template <std::size_t kSize, std::uint8_t kKind>
[[gnu::always_inline]] inline void access(void* address, void* site) {
  // Beside other real threads there are no hints, so those come to access_fully().
  if (running.unchecked() == nullptr) [[unlikely]] {
    return;
  }
  if constexpr (kSize <= Shadow::kWord) {
    const Execution& execution = Execution::current();
    if (execution.has_many_threads()) [[unlikely]] {
      if (kKind != 0 || !read_again<kSize>(execution, address_of(address), address_of(site)))
        access_among_many<kSize, kKind>(address);
      return;
    }
    if (plain_access_quickly<kSize, kKind>(execution, address_of(address), address_of(site))) [[likely]] {
      return;
    }
  }
  access_fully(address, kSize, kKind);
}

}  // namespace

#define PLAIT_ACCESS_HOOK(name, size, kind) \
  PLAIT_SHIM(void, name, void* address) { access<size, kind>(address, __builtin_return_address(0)); }

#define PLAIT_ACCESS_HOOKS(size)                                                          \
  PLAIT_ACCESS_HOOK(__tsan_read##size, size, 0)                                           \
  PLAIT_ACCESS_HOOK(__tsan_write##size, size, Use::kWrite)                                \
  extern "C" [[gnu::visibility("default"),                                                \
               gnu::alias("__tsan_read" #size)]] void __tsan_unaligned_read##size(void*); \
  extern "C" [[gnu::visibility("default"),                                                \
               gnu::alias("__tsan_write" #size)]] void __tsan_unaligned_write##size(void*);

PLAIT_ACCESS_HOOKS(1)
PLAIT_ACCESS_HOOKS(2)
PLAIT_ACCESS_HOOKS(4)
PLAIT_ACCESS_HOOKS(8)
PLAIT_ACCESS_HOOKS(16)
PLAIT_ACCESS_HOOK(__tsan_vptr_read, sizeof(void*), 0)

// A destructor that sets the pointer to what it is already changes nothing.
PLAIT_SHIM(void, __tsan_vptr_update, void** address, void* table) {
  if (running == nullptr) return;
  if (*address != table || Arenas::is_freed(Execution::current(), address_of(address)))
    access<sizeof(void*), Use::kWrite>(static_cast<void*>(address), __builtin_return_address(0));
}

namespace {

[[gnu::noinline]] void access_range(Execution& execution, const void* address, std::size_t size,
                                    std::uint8_t kind) {
  if (size != 0) PLAIT_ACCESS(address, size, kind);
}

}  // namespace

#define PLAIT_ACCESS_RANGES(read, written, size)                                            \
  if (running != nullptr) {                                                                 \
    PLAIT_ENTER(size);                                                                      \
    if (const void* source = (read)) access_range(execution, source, size, 0);              \
    if (const void* target = (written)) access_range(execution, target, size, Use::kWrite); \
  }

PLAIT_SHIM(void, __tsan_read_range, void* address, std::size_t size){
    PLAIT_ACCESS_RANGES(address, nullptr, size)} PLAIT_SHIM(void, __tsan_write_range, void* address,
                                                            std::size_t size){
    PLAIT_ACCESS_RANGES(nullptr, address, size)}

PLAIT_SHIM(void*, __tsan_memmove, void* to, const void* from, std::size_t size) {
  PLAIT_ACCESS_RANGES(from, to, size)
  return std::memmove(to, from, size);
}

extern "C" [[gnu::visibility("default"), gnu::alias("__tsan_memmove")]] void* __tsan_memcpy(void*,
                                                                                            const void*,
                                                                                            std::size_t);

PLAIT_SHIM(void*, __tsan_memset, void* to, int byte, std::size_t size) {
  PLAIT_ACCESS_RANGES(nullptr, to, size)
  return std::memset(to, byte, size);
}

PLAIT_SHIM(void, __tsan_func_entry, void* /*caller*/) {}
PLAIT_SHIM(void, __tsan_func_exit) {}

}  // namespace plait
