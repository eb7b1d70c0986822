// libFuzzer's target for the readers of tokens and corpus entries. Any text must be refused with an Error, or
// read as something that is written and read back the same.
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "corpus/entry.hpp"
#include "corpus/token.hpp"
#include "support/error.hpp"

namespace {

template <class Read, class Write>
void check(std::string_view text, Read read, Write write) {
  std::string written;
  try {
    written = write(read(text));
  } catch (const plait::Error&) {
    return;
  }
  if (write(read(written)) != written) std::abort();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(bytes), size);
  check(text, plait::decode, plait::encode);
  check(text, plait::parse_entry, plait::write_entry);
  return 0;
}
