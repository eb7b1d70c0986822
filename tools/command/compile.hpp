// `plait c++` and `plait cc`: the user's compiler, with Plait's hooks and library.
#pragma once

#include <string>
#include <vector>

namespace plait {

[[noreturn]] void compile(bool is_cxx, const std::vector<std::string>& arguments);

}  // namespace plait
