// `plait traffic record` and `plait traffic replay`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plait {

struct TrafficFiles {
  std::string recording;
  std::string rules;  // may be empty
};

// What becomes of the program's output.
enum class Output : std::uint8_t { pass, drop };

// Both return the exit status, and throw Error if they cannot run the program.
int record(const TrafficFiles& files, const std::vector<std::string>& program);
int replay(const TrafficFiles& files, const std::vector<std::string>& program);

}  // namespace plait
