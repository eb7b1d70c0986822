// Lets Plait see which shims a piece of code reaches outside any execution. That is how it learns the test
// framework's own mutexes, and whether the compiler's hooks are in place.
#pragma once

#include <cstdint>
#include <vector>

namespace plait {

struct Notices {
  std::vector<std::uintptr_t> mutexes;
  std::uint64_t atomics = 0;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local Notices* notices = nullptr;

}  // namespace plait
