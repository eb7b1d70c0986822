// A call on the file system. It goes to the kernel as it is, and needs a scheduling point only once threads
// share files that some of them change. All files count as one object.
#pragma once

#include <fcntl.h>

#include <type_traits>

#include "execution/execution.hpp"

namespace plait {

struct FileCall {
  enum class Effect : std::uint8_t { reads, changes, may_create, creates };

  // The C library runs as the program's own code, since it may allocate.
  template <class Real>
  auto make(Execution& execution, Real real) const {
    reach(execution);
    const bool is_new = would_make_new_file(execution);
    decltype(real()) result{};
    execution.self().call_program([&] { result = real(); });
    if constexpr (std::is_pointer_v<decltype(result)>) {
      if (is_new && result != nullptr) note_new_file(execution);
    } else {
      if (is_new && result >= 0) note_new_file(execution);
    }
    return result;
  }

  // These three leave errno alone.
  void reach(Execution& execution) const;
  [[nodiscard]] bool would_make_new_file(Execution& execution) const;
  void note_new_file(Execution& execution) const;

  const char* name;
  Effect effect;
  const char* path = nullptr;  // of what it creates
  int directory = AT_FDCWD;
};

}  // namespace plait
