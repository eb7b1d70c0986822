// Lets Plait see which shims a piece of code reaches outside any execution. That is how it learns the test
// framework's own mutexes, and whether the compiler's hooks are in place.
#pragma once

#include <cstdint>
#include <vector>

namespace plait {

struct Notices {
  std::vector<std::uintptr_t> mutexes;
  std::vector<std::uintptr_t> mutex_makers;  // the calls of pthread_mutex_init
  std::uintptr_t newest_mutex = 0;
  std::uint64_t atomics = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Notices* notices = nullptr;

// gMock gives each expectation a mutex, which is known by the code that makes it.
inline constinit std::vector<std::uintptr_t> framework_mutex_makers;

}  // namespace plait
