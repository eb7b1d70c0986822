#include "installation.hpp"

#include "support/error.hpp"

namespace plait {

Installation Installation::find() {
  const std::filesystem::path commands = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  // The second is the layout of a build tree.
  for (const auto& [libraries, headers] :
       {std::pair(PLAIT_LIBRARIES, PLAIT_HEADERS), std::pair("../lib", "../include")}) {
    Installation found{(commands / libraries).lexically_normal(), (commands / headers).lexically_normal()};
    if (std::filesystem::exists(found.runtime())) return found;
  }
  throw Error(std::string("Cannot find ") + kRuntime + " in " +
              (commands / PLAIT_LIBRARIES).lexically_normal().string() + ".");
}

}  // namespace plait
