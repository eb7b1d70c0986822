// Where this copy of Plait keeps its library and headers.
#pragma once

#include <filesystem>

namespace plait {

struct Installation {
  std::filesystem::path libraries;
  std::filesystem::path headers;

  [[nodiscard]] std::filesystem::path runtime() const { return libraries / "libplait.so.1"; }

  // Throws Error if the library is missing.
  static Installation find();
};

}  // namespace plait
