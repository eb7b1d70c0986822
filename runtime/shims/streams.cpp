// stdio reads inside the C library, past the shims. A stream that is only for reading, on something that
// Plait models, is therefore made to read through them.
#include <stdio.h>

#include "model/descriptors.hpp"
#include "shims/shim.hpp"
#include "traffic/wire/stdio_bridge.hpp"

namespace plait {

PLAIT_SHIM(FILE*, fdopen, int number, const char* mode) {
  PLAIT_ENTER_OR_FORWARD(fdopen, number, mode);
  Descriptors& table = Descriptors::of(execution);
  const OpenFile& file = table.find(number);
  // A recorded peer has to hear each request as it is sent.
  const bool is_modelled =
      file.outside != nullptr ||
      (wire::only_reads(mode) && (file.is_own() || file.kind == OpenFile::Kind::entropy));
  // A writer may share its stream, and must not meet a scheduling point while it holds that stream's lock.
  table.bypassed |= file.is_own() && !is_modelled;
  FILE* stream = nullptr;
  execution.self().call_program([&] {
    stream = is_modelled ? wire::stream_through_shims(number, mode) : PLAIT_REAL(fdopen)(number, mode);
  });
  return stream;
}

}  // namespace plait
