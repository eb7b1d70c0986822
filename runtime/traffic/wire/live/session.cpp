#include "traffic/wire/live/session.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "support/real.hpp"
#include "traffic/wire/variables.hpp"

namespace plait::live {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

const Session& session() {
  static const Session& known = *[] {
    const std::string mode = variable(wire::variables::kMode);
    return new Session{mode == "record"   ? Mode::record
                       : mode == "replay" ? Mode::replay
                                          : Mode::off,
                       variable(wire::variables::kFile), variable(wire::variables::kRules)};
  }();
  return known;
}

int create_thread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                  void* argument) {
  return PLAIT_REAL_AS(decltype(create_thread), pthread_create)(thread, attributes, routine, argument);
}

void report_difference(std::string_view text) { fmt::print(stderr, "plait: {}\n", text); }
void report_error(std::string_view text) { fmt::print(stderr, "plait: {}\n", text); }

}  // namespace plait::live
