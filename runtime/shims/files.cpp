// Calls on files and directories.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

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

Effect effect_of_opening(int flags) {
  if ((flags & O_TRUNC) != 0) return Effect::overwrites;
  return (flags & O_CREAT) != 0 ? Effect::may_create : Effect::reads;
}

}  // namespace

// The last arguments are those of a FileCall.
#define PLAIT_FILE_SHIM(Return, name, parameters, arguments, ...)              \
  PLAIT_SHIM(Return, name, PLAIT_UNWRAP parameters) {                          \
    return pass_on({__VA_ARGS__}, [&] { return PLAIT_REAL(name) arguments; }); \
  }
#define PLAIT_UNWRAP(...) __VA_ARGS__

// clang-format off
PLAIT_FILE_SHIM(int, open, (const char* path, int flags, mode_t mode), (path, flags, mode), effect_of_opening(flags), path)
PLAIT_FILE_SHIM(int, openat, (int at, const char* path, int flags, mode_t mode), (at, path, flags, mode),
                effect_of_opening(flags), path, at)
PLAIT_FILE_SHIM(int, creat, (const char* path, mode_t mode), (path, mode), Effect::overwrites, path)
PLAIT_FILE_SHIM(int, symlink, (const char* to, const char* path), (to, path), Effect::may_create, path)
PLAIT_FILE_SHIM(int, mkdir, (const char* path, mode_t mode), (path, mode), Effect::makes_directory, path)
PLAIT_FILE_SHIM(int, mkdirat, (int at, const char* path, mode_t mode), (at, path, mode), Effect::makes_directory, path, at)
PLAIT_FILE_SHIM(char*, mkdtemp, (char* path), (path), Effect::makes_temporary, path)
PLAIT_FILE_SHIM(int, mkstemp, (char* path), (path), Effect::makes_temporary, path)
PLAIT_FILE_SHIM(int, rename, (const char* from, const char* to), (from, to), Effect::removes, from, AT_FDCWD, to)
PLAIT_FILE_SHIM(int, remove, (const char* path), (path), Effect::removes, path)
PLAIT_FILE_SHIM(int, unlink, (const char* path), (path), Effect::removes, path)
PLAIT_FILE_SHIM(int, unlinkat, (int at, const char* path, int flags), (at, path, flags), Effect::removes, path, at)
PLAIT_FILE_SHIM(ssize_t, pread, (int file, void* bytes, size_t size, off_t at), (file, bytes, size, at), Effect::reads)
PLAIT_FILE_SHIM(ssize_t, pwrite, (int file, void* bytes, size_t size, off_t at), (file, bytes, size, at), Effect::writes)
// clang-format on

PLAIT_SHIM(FILE*, fopen, const char* path, const char* mode) {
  if (FILE* stream = running != nullptr ? wire::open_entropy(path, mode) : nullptr) return stream;
  const Effect effect = mode[0] == 'w'   ? Effect::overwrites
                        : mode[0] == 'a' ? Effect::may_create
                                         : Effect::reads;
  return pass_on({effect, path}, [&] { return PLAIT_REAL(fopen)(path, mode); });
}

// Programs that ask for offsets of 64 bits call the same functions by a second name.
#define PLAIT_ALSO_64(name)                \
  extern "C" [[gnu::visibility("default"), \
               gnu::alias(#name)]] decltype(plait_shim_##name) plait_shim_##name##64 asm(#name "64")

PLAIT_ALSO_64(open);
PLAIT_ALSO_64(openat);
PLAIT_ALSO_64(creat);
PLAIT_ALSO_64(mkstemp);
PLAIT_ALSO_64(pread);
PLAIT_ALSO_64(pwrite);
PLAIT_ALSO_64(fopen);

}  // namespace plait
