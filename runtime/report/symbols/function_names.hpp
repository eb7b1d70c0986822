// Shortens the names of functions, types and variables to what a person would call them.
#pragma once

#include <string>
#include <string_view>

namespace plait {

inline constexpr std::string_view kLambdaPrefix = "lambda in ";
inline constexpr std::string_view kTestBody = "the test";

// "Buffer<int>::put" becomes "Buffer::put".
std::string without_template_arguments(std::string_view name);

// Demangles a symbol, and drops its return type, parameters and template arguments.
std::string readable_symbol(const char* symbol);

// "Queue_IsFair_Test::TestBody", a name that the user never wrote, becomes "the test".
std::string without_test_class(std::string name);

// "Buffer::put" becomes "put".
std::string_view unqualified(std::string_view name);

// The unqualified name, or nothing for what has none to speak of: a closure, a test, or stripped code.
std::string_view own_name(std::string_view function);

}  // namespace plait
