// stdio reads inside the C library, past the shims. A stream that is only for reading, on something that
// Plait models, is therefore made to read through them.
#include <stdio.h>

#include "model/descriptors.hpp"
#include "shims/shim.hpp"
#include "traffic/wire/stdio_bridge.hpp"

namespace plait {

PLAIT_SHIM(FILE*, fdopen, int number, const char* mode) {
  bool is_modelled = false;
  if (running != nullptr) {
    PLAIT_ENTER(number);
    Descriptors& table = Descriptors::of(execution);
    const OpenFile& file = table.find(number);
    is_modelled = wire::only_reads(mode) && (file.is_own() || file.kind == OpenFile::Kind::entropy);
    // A recorded peer has to hear each request as it is sent.
    is_modelled |= file.outside != nullptr;
    // A writer may share its stream, and must not meet a scheduling point while it holds that stream's lock.
    table.bypassed |= file.is_own() && !is_modelled;
  }
  return is_modelled ? wire::stream_through_shims(number, mode) : PLAIT_REAL(fdopen)(number, mode);
}

PLAIT_SHIM(FILE*, fopen, const char* path, const char* mode) {
  FILE* stream = running != nullptr ? wire::open_entropy(path, mode) : nullptr;
  return stream != nullptr ? stream : PLAIT_REAL(fopen)(path, mode);
}

PLAIT_SHIM(FILE*, fopen64, const char* path, const char* mode) { return plait_shim_fopen(path, mode); }

}  // namespace plait
