// Where this copy of Plait keeps its library and headers.
#pragma once

#include <filesystem>

namespace plait {

struct Installation {
  static constexpr const char* kRuntime = "libplait.so.1";

  std::filesystem::path libraries;
  std::filesystem::path headers;

  [[nodiscard]] std::filesystem::path runtime() const { return libraries / kRuntime; }

  // Throws Error if the library is missing.
  static Installation find();
};

}  // namespace plait
