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

// Both throw Error for a value that is too deep to be read back. The first returns whether it has an order.
bool append_as_json(std::string& out, Text tape);
Json value_of(Text tape);

// The order of a hashed container is no part of its value, but a program that goes through it depends on it.
Json order_of(Text tape);

std::string tape_of(const Json& value, const Json& order);

// The name of a type in C++, the same for libstdc++ and libc++.
std::string readable_type(const char* type_info_name);
bool is_type_named(const char* type_info_name, Text name);

}  // namespace plait::marks
