// The values in a recording. In memory a string or a key holds any bytes and a number may be NaN or infinite,
// so use these functions in place of nlohmann's dump() and parse(). docs/recordings.md gives the spelling.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "traffic/recording/spelling.hpp"

namespace plait::recording {

using Json = nlohmann::json;

inline constexpr int kDeepestValue = 500;

void append_json(std::string& out, const Json& value);
std::string to_text(const Json& value);

// Throws Json::exception for what is not JSON, and Error for what is too deep or misspelt.
Json from_text(std::string_view text);

}  // namespace plait::recording
