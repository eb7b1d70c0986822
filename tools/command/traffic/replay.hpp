// Runs a program over a recording, with the outside gone.
#pragma once

#include "traffic/record.hpp"

namespace plait {

struct Replayed {
  int wait_status = 0;
  std::vector<std::string> differences;  // in what it sends and looks up; each may span lines
  std::vector<std::string> at_end;       // in its output and status, and what it has not sent
  std::vector<std::string> notes;
  std::size_t requests = 0;  // that the recording has
  std::size_t connections = 0;
  bool compared_output = false;
};

// Throws Error if it could not test.
Replayed replay_program(const TrafficFiles& files, const std::vector<std::string>& program, Output output);

}  // namespace plait
