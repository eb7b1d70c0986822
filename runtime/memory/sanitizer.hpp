// Which sanitizers the process has, whether as libraries or inside the executable, and where their code lies.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace plait::sanitizer {

// In a controller. Returns why Plait cannot work with what it has found.
std::optional<std::string> survey();

inline bool present = false;
// AddressSanitizer. It owns the heap, and its interceptors stand between the program and the shims.
inline bool checks_addresses = false;

// GCC's sanitizers each have a copy of the functions that they share.
std::vector<void*> all_named(const char* name);

// Null if there is none.
template <class Function>
Function* function(const char* name) {
  const std::vector<void*> found = all_named(name);
  return found.empty() ? nullptr : reinterpret_cast<Function*>(found.front());
}

bool is_calling_for_itself();
// Whether a sanitizer has called the running shim for its own needs, and not on behalf of the program. It may
// hold its own locks then, so there can be no scheduling point.
inline bool is_caller() { return present && is_calling_for_itself(); }

}  // namespace plait::sanitizer
