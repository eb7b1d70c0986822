// Between the tapes on which values cross from the program, and the JSON of a recording.
#pragma once

#include <plait/detail/traffic_library.hpp>
#include <string>
#include <string_view>

#include "traffic/recording/json.hpp"

namespace plait::marks {

namespace api = traffic::detail;
using recording::Json;

inline std::string_view view(Text text) { return {text.data, text.size}; }

// Both throw Error for a value that is too deep to be read back.
void append_as_json(std::string& out, Text tape);
Json value_of(Text tape);

std::string tape_of(const Json& value);

// The name of a type in C++, the same for libstdc++ and libc++.
std::string readable_type(const char* type_info_name);
bool is_type_named(const char* type_info_name, Text name);

}  // namespace plait::marks
