// Gives each mutex, condition variable and atomic of a trace a unique, readable name.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/trace.hpp"
#include "report/symbols/location.hpp"
#include "report/symbols/notation.hpp"

namespace plait {

class Symbolizer;

constexpr std::string_view name_of(ObjectKind kind) {
  constexpr std::string_view kNames[] = {"mutex",     "shared_mutex", "condition_variable",
                                         "semaphore", "barrier",      "once",
                                         "futex",     "atomic",       "memory"};
  return kNames[std::to_underlying(kind)];
}

struct ObjectNames {
  std::vector<std::string> names;
  std::vector<Notation> notations;
};

ObjectNames name_objects(const Trace& trace, const std::vector<Location>& locations, Symbolizer& symbolizer);

}  // namespace plait
