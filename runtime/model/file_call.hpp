// A call on the file system. It is no scheduling point: files are not put back, so the calls that a program
// makes may differ from one execution to the next. But threads that share files limit what a proof means.
#pragma once

#include <fcntl.h>

#include <type_traits>

#include "execution/execution.hpp"

namespace plait {

struct FileCall {
  enum class Effect : std::uint8_t {
    reads,
    writes,
    may_create,
    overwrites,  // or creates
    removes,     // or moves
    makes_directory,
    makes_temporary,
  };

  // The C library runs as the program's own code, since it may allocate.
  template <class Real>
  auto make(Execution& execution, Real real) const {
    const bool is_new = begin(execution);
    decltype(real()) result{};
    execution.self().call_program([&] { result = real(); });
    if constexpr (std::is_pointer_v<decltype(result)>) {
      if (is_new && result != nullptr) note_new_file(execution);
    } else {
      if (is_new && result >= 0) note_new_file(execution);
    }
    return result;
  }

  // Both leave errno alone. The first says whether the call would make an entry that is worth a note.
  bool begin(Execution& execution) const;
  void note_new_file(Execution& execution) const;

  Effect effect;
  const char* path = nullptr;
  int directory = AT_FDCWD;
  const char* replaced = nullptr;  // by a rename
};

}  // namespace plait
