// What the writer and the reader of a recording agree on.
#pragma once

#include <string_view>

namespace plait::recording {

inline constexpr int kVersion = 1;
inline constexpr std::string_view kHeaderType = "plait-traffic";
// A recording without this record was cut off, even if its last line is whole.
inline constexpr std::string_view kEndType = "end";
// Every record is written with its type first.
inline constexpr std::string_view kRecordOpening = R"({"type":")";

}  // namespace plait::recording
