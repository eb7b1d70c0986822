#include "traffic/record.hpp"

#include <filesystem>

#include "installation.hpp"
#include "process.hpp"
#include "traffic/wire/variables.hpp"

namespace plait {
namespace {

[[noreturn]] void start(const char* mode, const TrafficFiles& files,
                        const std::vector<std::string>& program) {
  setenv(wire::variables::kMode, mode, 1);
  setenv(wire::variables::kFile, std::filesystem::absolute(files.recording).c_str(), 1);
  if (!files.rules.empty())
    setenv(wire::variables::kRules, std::filesystem::absolute(files.rules).c_str(), 1);
  setenv("LD_PRELOAD", (Installation::find().libraries / "libplait_traffic.so").c_str(), 1);
  become(find_testable_program(program.front()), program);
}

}  // namespace

int record(const TrafficFiles& files, const std::vector<std::string>& program) {
  start("record", files, program);
}
int replay(const TrafficFiles& files, const std::vector<std::string>& program) {
  start("replay", files, program);
}

}  // namespace plait
