// An owned file descriptor.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <string>
#include <utility>

namespace plait {

// Plait keeps its own descriptors from here up, so that the program's get the same numbers in every worker.
inline constexpr int kFirstOwnDescriptor = 768;

inline std::string path_of_descriptor(int number) { return "/proc/self/fd/" + std::to_string(number); }

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  static Descriptor out_of_the_way(int number) {
    return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, kFirstOwnDescriptor));
  }
  [[nodiscard]] Descriptor out_of_the_way() const { return out_of_the_way(number_); }

  [[nodiscard]] int number() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

}  // namespace plait
