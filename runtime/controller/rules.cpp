#include "controller/rules.hpp"

#include <fmt/core.h>

#include <cmath>

#include "options/table.hpp"
#include "support/error.hpp"
#include "traffic/traffic.hpp"

namespace plait {

Rules rules_of(const Options& options) {
  Rules rules;
  rules.seed = options.seed;
  rules.endless = options.endless;
  rules.max_steps = options.max_steps != 0                                     ? options.max_steps
                    : options.endless && view_of(options.strategy) != "states" ? 10'000
                                                                               : 1'000'000;
  rules.spurious = options.spurious;
  rules.time_skip = options.time_skip < 4e9 ? std::llround(options.time_skip * 1e9) : ~std::uint64_t{0};
  rules.processors = options.processors;
  rules.stale_reads = view_of(options.memory_model) == "sc" ? 0 : options.stale_reads;
  const std::string_view races = view_of(options.races);
  rules.races = races == "report" ? Races::report : races == "explore" ? Races::explore : Races::ignore;
  rules.leaks = options.leaks;
  if (const Traffic* traffic = Traffic::current()) {
    rules.faults = options.faults;
    rules.recording = traffic->fingerprint();
  }
  return rules;
}

void require_its_recording(const Token& token) {
  const Traffic* traffic = Traffic::current();
  const std::uint64_t wanted = token.schedule.rules.recording;
  if (wanted == 0) return;
  if (traffic == nullptr)
    throw Error("The token was found over a recording. Give that file as the option `traffic`.");
  if (traffic->fingerprint() != wanted) {
    throw Error(
        fmt::format("The token was found over another recording than {}. Give that one, or give the token as "
                    "`regression`.",
                    traffic->path()));
  }
}

Token over_current_recording(Token token) {
  const Traffic* traffic = Traffic::current();
  token.schedule.rules.recording = traffic != nullptr ? traffic->fingerprint() : 0;
  return token;
}

}  // namespace plait
