// Calls on files and directories.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <string_view>

#include "memory/sanitizer.hpp"
#include "model/file_call.hpp"
#include "shims/shim.hpp"
#include "traffic/wire/stdio_bridge.hpp"

namespace plait {
namespace {

using Effect = FileCall::Effect;

// Inlined, so that the site is the shim's caller.
template <class Real>
[[gnu::always_inline]] inline auto pass_on(const FileCall& call, Real real) {
  if (running == nullptr || sanitizer::is_caller()) return real();
  PLAIT_ENTER();
  return call.make(execution, real);
}

FileCall opening_stream(const char* path, std::string_view mode) {
  const int access = mode.contains('+') ? O_RDWR : mode.starts_with('r') ? O_RDONLY : O_WRONLY;
  return FileCall::opening(
      AT_FDCWD, path, access | (mode.starts_with('r') ? 0 : O_CREAT) | (mode.starts_with('w') ? O_TRUNC : 0));
}

}  // namespace

// The last arguments are those of a FileCall.
#define PLAIT_FILE_SHIM(Return, name, parameters, arguments, ...)              \
  PLAIT_SHIM(Return, name, PLAIT_LIST parameters) {                            \
    return pass_on({__VA_ARGS__}, [&] { return PLAIT_REAL(name) arguments; }); \
  }

// clang-format off
PLAIT_FILE_SHIM(int, open, (const char* path, int flags, mode_t mode), (path, flags, mode),
                FileCall::opening(AT_FDCWD, path, flags))
PLAIT_FILE_SHIM(int, openat, (int at, const char* path, int flags, mode_t mode), (at, path, flags, mode),
                FileCall::opening(at, path, flags))
PLAIT_FILE_SHIM(int, __open_2, (const char* path, int flags), (path, flags), FileCall::opening(AT_FDCWD, path, flags))
PLAIT_FILE_SHIM(int, __openat_2, (int at, const char* path, int flags), (at, path, flags), FileCall::opening(at, path, flags))
PLAIT_FILE_SHIM(FILE*, freopen, (const char* path, const char* mode, FILE* stream), (path, mode, stream),
                opening_stream(path, mode))
PLAIT_FILE_SHIM(int, creat, (const char* path, mode_t mode), (path, mode),
                FileCall::opening(AT_FDCWD, path, O_CREAT | O_WRONLY | O_TRUNC))
PLAIT_FILE_SHIM(int, symlink, (const char* to, const char* path), (to, path), Effect::may_create, path)
PLAIT_FILE_SHIM(int, mkdir, (const char* path, mode_t mode), (path, mode), Effect::makes_directory, path)
PLAIT_FILE_SHIM(int, mkdirat, (int at, const char* path, mode_t mode), (at, path, mode), Effect::makes_directory, path, at)
PLAIT_FILE_SHIM(char*, mkdtemp, (char* path), (path), Effect::makes_temporary, path)
PLAIT_FILE_SHIM(int, mkstemp, (char* path), (path), Effect::makes_temporary, path)
PLAIT_FILE_SHIM(int, mkostemp, (char* path, int flags), (path, flags), Effect::makes_temporary, path)
PLAIT_FILE_SHIM(int, mkstemps, (char* path, int suffix), (path, suffix), Effect::makes_temporary, path)
PLAIT_FILE_SHIM(int, mkostemps, (char* path, int suffix, int flags), (path, suffix, flags), Effect::makes_temporary, path)
PLAIT_FILE_SHIM(int, rename, (const char* from, const char* to), (from, to), Effect::removes, to)
PLAIT_FILE_SHIM(int, renameat, (int from_at, const char* from, int at, const char* to), (from_at, from, at, to),
                Effect::removes, to, at)
PLAIT_FILE_SHIM(int, remove, (const char* path), (path), Effect::removes, path)
PLAIT_FILE_SHIM(int, unlink, (const char* path), (path), Effect::removes, path)
PLAIT_FILE_SHIM(int, unlinkat, (int at, const char* path, int flags), (at, path, flags), Effect::removes, path, at)
PLAIT_FILE_SHIM(ssize_t, pread, (int file, void* bytes, size_t size, off_t at), (file, bytes, size, at), Effect::reads)
PLAIT_FILE_SHIM(ssize_t, pwrite, (int file, void* bytes, size_t size, off_t at), (file, bytes, size, at), Effect::writes)
// clang-format on

PLAIT_SHIM(FILE*, fopen, const char* path, const char* mode) {
  if (FILE* stream = running != nullptr ? wire::open_entropy(path, mode) : nullptr) return stream;
  return pass_on(opening_stream(path, mode), [&] { return PLAIT_REAL(fopen)(path, mode); });
}

// Programs that ask for offsets of 64 bits call the same functions by a second name.
#define PLAIT_ALSO(other, name)            \
  extern "C" [[gnu::visibility("default"), \
               gnu::alias(#name)]] decltype(plait_shim_##name) plait_shim_##other asm(#other)

PLAIT_ALSO(open64, open);
PLAIT_ALSO(openat64, openat);
PLAIT_ALSO(__open64_2, __open_2);
PLAIT_ALSO(__openat64_2, __openat_2);
PLAIT_ALSO(fopen64, fopen);
PLAIT_ALSO(freopen64, freopen);
PLAIT_ALSO(creat64, creat);
PLAIT_ALSO(mkstemp64, mkstemp);
PLAIT_ALSO(mkostemp64, mkostemp);
PLAIT_ALSO(mkstemps64, mkstemps);
PLAIT_ALSO(mkostemps64, mkostemps);
PLAIT_ALSO(pread64, pread);
PLAIT_ALSO(pwrite64, pwrite);

}  // namespace plait
