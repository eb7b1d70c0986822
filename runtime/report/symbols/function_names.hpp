// Shortens the names of functions, types and variables to what a person would call them.
#pragma once

#include <string>
#include <string_view>

namespace plait {

inline constexpr std::string_view kLambdaPrefix = "lambda in ";

// "Buffer<int>::put" becomes "Buffer::put".
std::string without_template_arguments(std::string_view name);

// Demangles a symbol, and drops its return type, parameters and template arguments.
std::string readable_symbol(const char* symbol);

// "Buffer::put" becomes "put".
std::string_view unqualified(std::string_view name);

}  // namespace plait
