// The exception that stands for "could not test". Its text is shown to the user as it is.
#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>

namespace plait {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The one error that says nothing about the program.
inline constexpr const char* kKilledWorker = "A worker was killed, perhaps for lack of memory.";
// A campaign takes this back once another of its searches stays within the recording.
inline constexpr const char* kAllBeyond =
    "Every execution went beyond the recording, so none was tested to its end. Record the program again, or "
    "ignore what changes with `traffic-rules`.";

[[noreturn]] inline void throw_system_error(const std::string& what) {
  throw Error(what + ": " + std::strerror(errno));
}

}  // namespace plait
