// The library's own memory comes from the C library. The program's allocator may read a clock with its locks
// held, and must not be called again from there.
#include <cstddef>
#include <new>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the C library's names.
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void __libc_free(void* block);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// These are not exported.
void* operator new(std::size_t size) {
  void* block = __libc_malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
void operator delete(void* block) noexcept { __libc_free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { __libc_free(block); }
