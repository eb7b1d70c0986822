// A stack as a report shows it: the user's frames, as plain text and numbers.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace plait {

struct SourceFrame {
  std::string function;
  std::string file;  // empty without debug information
  int line = 0;
  std::string library;  // empty for the user's code
  bool operator==(const SourceFrame&) const = default;
};

struct Location {
  // Innermost first. They are a library's only if the stack has none of the user's.
  std::vector<SourceFrame> frames;
  // The function of the standard library that the innermost frame was calling, if any.
  std::string callee;
  // The innermost frame of the third-party library that it was calling, if any.
  std::optional<SourceFrame> inside;

  const SourceFrame& innermost() const {
    static const SourceFrame kUnknown;
    return frames.empty() ? kUnknown : frames.front();
  }
};

}  // namespace plait
