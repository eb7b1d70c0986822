// The library's own memory comes from the C library. The program's allocator may read a clock with its locks
// held, and must not be called again from there.
#include <cstddef>
#include <new>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the C library's names.
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void __libc_free(void* block);
// ThreadSanitizer sees these blocks being used, but not changing hands.
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {
char heap = 0;
// A new thread frees its arguments before the sanitizer knows of it.
[[gnu::tls_model("initial-exec")]] constinit thread_local bool has_allocated = false;
}  // namespace

// These are not exported.
void* operator new(std::size_t size) {
  void* block = __libc_malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  has_allocated = true;
  if (__tsan_acquire != nullptr) __tsan_acquire(&heap);
  return block;
}
void operator delete(void* block) noexcept {
  if (__tsan_release != nullptr && has_allocated) __tsan_release(&heap);
  __libc_free(block);
}
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }
