// Gives each mutex, condition variable and atomic of a trace a unique, readable name.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/trace.hpp"
#include "report/symbols/location.hpp"

namespace plait {

class Symbolizer;

constexpr std::string_view name_of(ObjectKind kind) {
  constexpr std::string_view kNames[] = {"mutex",     "shared_mutex", "condition_variable",
                                         "semaphore", "barrier",      "once",
                                         "futex",     "atomic",       "memory"};
  return kNames[std::to_underlying(kind)];
}

std::vector<std::string> name_objects(const Trace& trace, const std::vector<Location>& locations,
                                      Symbolizer& symbolizer);

}  // namespace plait
