// Decides whose code a frame is: the user's, a library's, or the toolchain's.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace plait {

enum class Owner : std::uint8_t {
  user,
  library,
  standard,  // the C and C++ libraries, and GoogleTest
  plait,
};

struct Origin {
  Owner owner = Owner::user;
  std::string library;  // with Owner::library, its name
};

Origin origin_of_module(std::string_view path);
// For code that was compiled into one of the user's modules. `path` has no "..".
Origin origin_of_source(std::string_view path);
// Likewise, without debug information.
Origin origin_of_function(std::string_view name);

std::string_view base_name(std::string_view path);

}  // namespace plait
