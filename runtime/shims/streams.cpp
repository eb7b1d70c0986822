// stdio reads inside the C library, past the shims. A stream that is only for reading, on something that
// Plait models, is therefore made to read through them.
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <string_view>

#include "model/descriptors.hpp"
#include "model/glibc.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

bool only_reads(std::string_view mode) {
  return mode.starts_with('r') && mode.find('+') == std::string_view::npos;
}

int number_in(void* cookie) { return static_cast<int>(address_of(cookie)); }

FILE* read_through_shims(int number) {
  const cookie_io_functions_t calls{
      .read = [](void* cookie, char* bytes,
                 std::size_t size) { return read(number_in(cookie), bytes, size); },
      .seek = [](void* /*cookie*/, off64_t* /*position*/, int /*origin*/) { return fail_with(ESPIPE); },
      .close = [](void* cookie) { return close(number_in(cookie)); }};
  FILE* stream = fopencookie(pointer_to(static_cast<std::uintptr_t>(number)), "r", calls);
  if (stream != nullptr) glibc::descriptor(*stream) = number;
  return stream;
}

}  // namespace

PLAIT_SHIM(FILE*, fdopen, int number, const char* mode) {
  bool is_modelled = false;
  if (running != nullptr) {
    PLAIT_ENTER(number);
    Descriptors& table = Descriptors::of(execution);
    const OpenFile& file = table.find(number);
    is_modelled = file.is_own() || file.kind == OpenFile::Kind::entropy;
    // A writer may share its stream, and must not meet a scheduling point while it holds that stream's lock.
    table.bypassed |= file.is_own() && !only_reads(mode);
  }
  return is_modelled && only_reads(mode) ? read_through_shims(number) : PLAIT_REAL(fdopen)(number, mode);
}

PLAIT_SHIM(FILE*, fopen, const char* path, const char* mode) {
  const auto is_entropy = [](std::string_view name) {
    return name == "/dev/urandom" || name == "/dev/random";
  };
  if (running == nullptr || path == nullptr || !is_entropy(path) || !only_reads(mode)) {
    return PLAIT_REAL(fopen)(path, mode);
  }
  const int number = open(path, O_RDONLY | O_CLOEXEC);
  return number >= 0 ? read_through_shims(number) : nullptr;
}

PLAIT_SHIM(FILE*, fopen64, const char* path, const char* mode) { return plait_shim_fopen(path, mode); }

}  // namespace plait
