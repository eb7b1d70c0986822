// `plait traffic classes`: groups the entries of a recording by their paths, and their failures by cause.
#pragma once

#include "traffic/record.hpp"

namespace plait {

struct ClassesOutputs {
  std::string json;             // may be empty, as may the next
  std::string representatives;  // a recording of one entry from each class
};

// Without a program it goes by the recorded calls. Returns the exit status, and throws Error if it could not
// test.
int classes(const TrafficFiles& files, const ClassesOutputs& outputs,
            const std::vector<std::string>& program);

}  // namespace plait
