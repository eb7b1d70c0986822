#include "traffic/wire/stdio_bridge.hpp"

#include <fcntl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "model/glibc.hpp"
#include "support/hash.hpp"

namespace plait::wire {
namespace {

int number_in(void* cookie) { return static_cast<int>(address_of(cookie)); }

}  // namespace

FILE* stream_through_shims(int number, const char* mode) {
  const cookie_io_functions_t calls{
      .read = [](void* cookie, char* bytes,
                 std::size_t size) { return read(number_in(cookie), bytes, size); },
      .write = [](void* cookie, const char* bytes,
                  std::size_t size) { return std::max<ssize_t>(write(number_in(cookie), bytes, size), 0); },
      .seek =
          [](void* /*cookie*/, off64_t* /*position*/, int /*origin*/) {
            errno = ESPIPE;
            return -1;
          },
      .close = [](void* cookie) { return close(number_in(cookie)); }};
  FILE* stream = fopencookie(pointer_to(static_cast<std::uintptr_t>(number)), mode, calls);
  if (stream != nullptr) glibc::descriptor(*stream) = number;
  return stream;
}

FILE* open_entropy(const char* path, const char* mode) {
  const std::string_view name = path != nullptr ? path : "";
  if ((name != "/dev/urandom" && name != "/dev/random") || !only_reads(mode)) return nullptr;
  const int number = open(path, O_RDONLY | O_CLOEXEC);
  return number >= 0 ? stream_through_shims(number, "r") : nullptr;
}

bool is_entropy(const struct stat& status) {
  return S_ISCHR(status.st_mode) && (status.st_rdev == makedev(1, 8) || status.st_rdev == makedev(1, 9));
}

}  // namespace plait::wire
