// Which sanitizers the process has, whether as libraries or inside the executable, and where their code lies.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace plait::sanitizer {

// In a controller. Returns why Plait cannot work with what it has found.
std::optional<std::string> survey();

inline bool present = false;
// AddressSanitizer. It owns the heap, and its interceptors stand between the program and the shims.
inline bool checks_addresses = false;

// GCC's sanitizers each have a copy of the functions that they share.
std::vector<void*> all_named(const char* name);

// The first of that name. Looking it up may allocate, so it is done outside executions.
template <class Signature>
class Function {
 public:
  explicit Function(const char* name) {
    const std::vector<void*> found = all_named(name);
    if (!found.empty()) call_ = reinterpret_cast<Signature*>(found.front());
  }

  template <class... Arguments>
  auto operator()(Arguments... arguments) const {
    if (call_ == nullptr) throw Error("This sanitizer lacks a function that Plait needs.");
    return call_(arguments...);
  }

 private:
  Signature* call_ = nullptr;
};

bool is_calling_for_itself();
// Whether a sanitizer has called the running shim for its own needs, and not on behalf of the program. It may
// hold its own locks then, so there can be no scheduling point.
inline bool is_caller() { return present && is_calling_for_itself(); }

}  // namespace plait::sanitizer
