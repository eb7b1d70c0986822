// A call on the file system. It is no scheduling point: files are not put back, so the calls that a program
// makes may differ from one execution to the next. But threads that share files limit what a proof means.
#pragma once

#include <fcntl.h>

#include <type_traits>

#include "execution/execution.hpp"

namespace plait {

struct FileCall {
  enum class Effect : std::uint8_t { reads, writes, removes, may_create, makes_directory, makes_temporary };

  static FileCall opening(int directory, const char* path, int flags) {
    const Effect effect = (flags & O_CREAT) != 0   ? Effect::may_create
                          : (flags & O_TRUNC) != 0 ? Effect::writes
                                                   : Effect::reads;
    return {effect, path, directory, (flags & O_ACCMODE) != O_WRONLY,
            (flags & O_TRUNC) != 0 || (flags & (O_ACCMODE | O_APPEND | O_EXCL)) == O_WRONLY};
  }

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
  bool opens_to_read = false;
  bool overwrites = false;
};

}  // namespace plait
