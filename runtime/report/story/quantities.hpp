// Numbers as a report writes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace plait {

// "1,024"
std::string grouped(std::uint64_t number);
// "1 step", "1,024 steps"
std::string counted(std::uint64_t number, std::string_view noun);
// "250 ns", "1.5 ms", "12 s"
std::string duration(double seconds);

}  // namespace plait
