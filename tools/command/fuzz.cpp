#include "fuzz.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <charconv>
#include <random>

#include "campaign/campaign.hpp"
#include "campaign/reports.hpp"
#include "options/table.hpp"
#include "report/story/quantities.hpp"
#include "support/error.hpp"
#include "support/shell.hpp"
#include "support/stop_signal.hpp"

namespace plait {
namespace {

constexpr double kDefaultSeconds = 60;

void hear_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) stop_signal::listen(number, SA_RESTART);
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

std::uint64_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::uint64_t fresh_number() {
  std::random_device device;
  return (std::uint64_t{device()} << 32) | device();
}

// Shard I of N takes every Nth seed, from the Ith.
void apply_shard(std::string_view text, CampaignPlan& plan) {
  const auto number = [](std::string_view digits) {
    std::uint32_t value = 0;
    return std::from_chars(digits.begin(), digits.end(), value).ptr == digits.end() ? value : 0;
  };
  const std::size_t slash = text.find('/');
  const std::uint32_t shard = number(text.substr(0, slash));
  plan.seed_step = slash != std::string_view::npos ? number(text.substr(slash + 1)) : 0;
  if (shard < 1 || shard > plan.seed_step)
    throw Error(fmt::format("The option shard needs I/N with I from 1 to N, as in 2/8, not \"{}\".", text));
  plan.first_seed += shard - 1;
}

// The campaign's own options are not for its slices, whether they came as flags or as variables.
std::optional<std::string> take(OptionValues& values, std::string_view name) {
  std::optional<std::string> value;
  if (const auto option = std::ranges::find(option_table(), name, &Option::name);
      option != option_table().end()) {
    if (const char* set = std::getenv(option->variable().c_str()); set != nullptr && *set != '\0')
      value = set;
    unsetenv(option->variable().c_str());
  }
  if (auto given = values.extract(std::string(name))) value = std::move(given.mapped());
  return value;
}

}  // namespace

int fuzz(const std::string& command, OptionValues values, const std::vector<std::string>& program) {
  const Options options = export_options(values);
  for (const char* name : {"replay", "regression", "break-at", "chrome-trace"}) {
    if (take(values, name)) throw Error(fmt::format("The option {} is not for plait fuzz.", name));
  }
  const CorpusFolder corpus(take(values, "corpus").value_or(""));
  if (corpus.root().empty()) throw Error("Name a folder for what the campaign finds: --corpus DIR");
  const Destinations destinations{take(values, "junit").value_or(""), take(values, "html").value_or(""),
                                  take(values, "json").value_or("")};
  CampaignPlan plan{.seconds = options.time == 0 && options.executions == 0 ? kDefaultSeconds : options.time,
                    .executions = options.executions,
                    .jobs = take(values, "jobs") ? options.jobs : usable_cores(),
                    // Short enough to read, and to be exact in any reader of JSON.
                    .first_seed = take(values, "seed") ? options.seed : fresh_number() >> 24,
                    .id = fresh_number()};
  for (const char* name : {"time", "executions"}) take(values, name);
  const std::optional<std::string> shard = take(values, "shard");
  if (shard) apply_shard(*shard, plan);

  const Target target(command, values, program);
  corpus.prepare();
  destinations.check();
  hear_signals();
  say(fmt::format("Fuzzing {} with {}, from seed {}{}.", shell_line(program), counted(plan.jobs, "job"),
                  plan.first_seed,
                  shard ? fmt::format(" in steps of {} (shard {})", plan.seed_step, *shard) : ""));
  CampaignSummary summary = run_campaign(plan, target, corpus, stop_signal::heard);
  summary.subject = shell_line(program);
  if (summary.tests.empty()) summary.error = summary.subject + " ran no test of Plait's.";
  if (stop_signal::heard != 0) summary.notes.emplace_back("The campaign was interrupted.");
  const int status = deliver(std::move(summary), corpus, destinations);
  if (stop_signal::heard != 0) stop_signal::die_of(stop_signal::heard);
  return status;
}

}  // namespace plait
