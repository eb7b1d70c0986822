// How frames are written out.
#pragma once

#include <string>
#include <vector>

#include "report/symbols/location.hpp"

namespace plait {

// "buffer.hpp:17", or the function if there are no lines.
std::string short_place(const SourceFrame& frame);

// "buffer.hpp:17 in Buffer::put", and then the library's name if it is not the user's code.
std::string full_place(const SourceFrame& frame);

// A line for each of the `depth` innermost frames, after one for the library that they called into.
std::vector<std::string> stack_lines(const Location& location, std::size_t depth);

}  // namespace plait
