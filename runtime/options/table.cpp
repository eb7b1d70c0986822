#include "options/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <set>
#include <utility>

#include "support/error.hpp"
#include "support/text.hpp"

namespace plait {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, double>>;

double parse_with_unit(std::string_view text, Units units, const char* expected) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), number);
  const auto* unit = std::ranges::find(units, trim({rest, text.end()}), &Units::value_type::first);
  if (error != std::errc() || unit == units.end() || !(number >= 0) || std::isinf(number))
    throw Error(expected);
  return number * unit->second;
}

template <auto field>
void count(Options& options, std::string_view text) {
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), options.*field);
  if (error != std::errc() || rest != text.end()) throw Error("a whole number, 0 or more");
}

template <auto field>
void positive(Options& options, std::string_view text) {
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), options.*field);
  if (error != std::errc() || rest != text.end() || options.*field == 0)
    throw Error("a whole number, 1 or more");
}

double parse_duration(std::string_view text) {
  return parse_with_unit(
      text,
      {{"", 1}, {"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}},
      "a duration such as 500ms, 10s, 5m or 8h");
}

void time_budget(Options& options, std::string_view text) {
  options.time = parse_duration(text);
  if (options.time == 0) throw Error("a duration longer than 0");
}

void time_skip(Options& options, std::string_view text) {
  options.time_skip = text == "any" ? std::numeric_limits<double>::infinity() : parse_duration(text);
}

void memory_limit(Options& options, std::string_view text) {
  const Units units = {{"K", 0x1p10},  {"KB", 0x1p10}, {"M", 0x1p20},
                       {"MB", 0x1p20}, {"G", 0x1p30},  {"GB", 0x1p30}};
  options.memory_limit = static_cast<std::uint64_t>(
      std::min(parse_with_unit(text, units, "a size such as 500MB or 2GB"), 0x1p60));
}

template <auto field>
void toggle(Options& options, std::string_view text) {
  const auto is_among = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::contains(words, text);
  };
  options.*field = is_among({"1", "true", "on", "yes"});
  if (!(options.*field) && !is_among({"0", "false", "off", "no"})) throw Error("true or false");
}

template <auto field>
void text(Options& options, std::string_view value) {
  if (value.empty()) throw Error("a value");
  options.*field = value;
}

constexpr Option kOptions[] = {
    {"strategy", "NAME", "auto (default), random, pct, pos, surw, guided, dfs or states",
     text<&Options::strategy>},
    {"seed", "N", "seed of the search and of the program's own randomness (default 1)",
     count<&Options::seed>},
    {"executions", "N", "stop after N executions, in place of the default budget",
     positive<&Options::executions>},
    {"time", "DURATION", "stop after this long, in place of the default budget", time_budget},
    {"endless", "", "threads are meant to run for ever, so reaching max-steps is no failure",
     toggle<&Options::endless>},
    {"max-steps", "N", "steps that a strategy decides (default 1000000, or 10000 if endless)",
     positive<&Options::max_steps>},
    {"spurious", "N", "most spurious wakeups and weak-CAS failures in an execution (default 2)",
     count<&Options::spurious>},
    {"time-skip", "DURATION", "time that timeouts may skip while threads could run, or `any` (default 100ms)",
     time_skip},
    {"processors", "N", "how many processors the program is told of (default 4)",
     positive<&Options::processors>},
    {"depth", "N", "pct: the depth of the bug to aim at (default: varies)", positive<&Options::depth>},
    {"length", "N", "pct: the decisions over which priorities change (default: varies)",
     positive<&Options::length>},
    {"preemptions", "N", "dfs: most preemptions in an execution", count<&Options::preemptions>},
    {"delays", "N", "dfs: most departures from the natural schedule", count<&Options::delays>},
    {"memory-limit", "SIZE", "states: stop at this much memory (default 2GB)", memory_limit},
    {"memory-model", "MODEL", "rc11 (default) or sc", text<&Options::memory_model>},
    {"stale-reads", "N", "most stale reads and reordered stores in an execution (default 4)",
     count<&Options::stale_reads>},
    {"races", "MODE", "report (default), explore or ignore", text<&Options::races>},
    {"suppressions", "FILE", "a ThreadSanitizer suppression file", text<&Options::suppressions>},
    {"leaks", "", "fail if blocks are unreachable at the end", toggle<&Options::leaks>},
    {"jobs", "N", "worker processes (default 1)", positive<&Options::jobs>},
    {"reset", "WAY", "auto (default), or fork for a new process per execution", text<&Options::reset>},
    {"shrink", "BOOL", "shorten a failing schedule before reporting it (default true)",
     toggle<&Options::shrink>},
    {"replay", "TOKEN", "run the one schedule in this token, or in a file that holds it",
     text<&Options::replay>},
    {"regression", "TOKEN", "try this schedule, or those near it, before searching",
     text<&Options::regression>},
    {"corpus", "DIR", "a campaign's corpus, whose failures are tried before searching",
     text<&Options::corpus>},
    {"break-at", "STEP", "with replay: stop in the debugger before this step, or at `failure`",
     text<&Options::break_at>},
    {"json", "FILE", "write the result as JSON", text<&Options::json>},
    {"html", "FILE", "write the result as a page, with a failure's timeline", text<&Options::html>},
    {"chrome-trace", "FILE", "write a failure's timeline for Perfetto", text<&Options::chrome_trace>},
    {"traffic", "FILE", "a recording that answers the program's calls to the outside",
     text<&Options::traffic>},
    {"traffic-rules", "FILE", "with traffic: what to ignore in those calls", text<&Options::traffic_rules>},
    {"faults", "N", "with traffic: most calls in an execution that fail, time out or come short (default 0)",
     count<&Options::faults>},
};

std::string with_underscores(std::string_view name) {
  std::string result(name);
  std::ranges::replace(result, '-', '_');
  return result;
}

// Off the heap, whose addresses must not depend on where a replay is run. Empty if it has gone.
std::array<char, PATH_MAX> working_directory() {
  std::array<char, PATH_MAX> path{};
  return getcwd(path.data(), path.size()) != nullptr ? path : decltype(path){};
}

const std::array<char, PATH_MAX> kStartingDirectory = working_directory();

// A path from outside the program means what it did when that began.
void set_from_outside(const Option& option, Options& options, std::string_view value) {
  if (trim(value).empty() || working_directory() == kStartingDirectory) return option.set(options, value);
  // Never destroyed, since a search may run while the program exits.
  static auto& paths = *new std::set<std::string>();
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::path(kStartingDirectory.data()) / trim(value);
  const bool is_path = option.value_name == "FILE" || option.value_name == "DIR" ||
                       (option.value_name == "TOKEN" && std::filesystem::exists(path, ignored));
  option.set(options, is_path ? *paths.insert(path).first : value);
}

void apply_flag(Options& options, std::string_view argument) {
  const std::size_t equals = argument.find('=');
  const std::string name = "--" + with_underscores(argument.substr(2, equals - 2));
  const auto* option = std::ranges::find(kOptions, name, &Option::flag);
  if (option == std::end(kOptions)) throw Error(fmt::format("There is no option {}.", name));
  if (equals == std::string_view::npos && !option->value_name.empty()) {
    throw Error(fmt::format("The option {0} needs a value, as in {0}={1}.", name, option->value_name));
  }
  set_from_outside(*option, options, equals == std::string_view::npos ? "true" : argument.substr(equals + 1));
}

void require_one_of(std::string_view name, Text value, std::initializer_list<std::string_view> allowed) {
  if (std::ranges::contains(allowed, view_of(value))) return;
  throw Error(fmt::format("The option {} needs one of {}, not \"{}\".", name,
                          fmt::join(allowed.begin(), allowed.end(), ", "), view_of(value)));
}

void require(bool holds, const char* message) {
  if (!holds) throw Error(message);
}

}  // namespace

std::span<const Option> option_table() { return kOptions; }

void Option::set(Options& options, std::string_view value) const {
  try {
    assign(options, trim(value));
  } catch (const Error& expected) {
    throw Error(fmt::format("The option {} needs {}, not \"{}\".", name, expected.what(), value));
  }
}

std::string Option::flag() const { return "--plait_" + with_underscores(name); }

std::string Option::variable() const {
  std::string result = "PLAIT_" + with_underscores(name);
  for (char& letter : result) letter = letter >= 'a' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return result;
}

void apply_overrides(Options& options, std::span<const std::string> arguments) {
  for (const Option& option : kOptions) {
    const char* value = std::getenv(option.variable().c_str());
    if (value != nullptr && *value != '\0') set_from_outside(option, options, value);
  }
  for (const std::string& argument : arguments) {
    if (is_plait_flag(argument) && !argument.starts_with(kAfterFlag)) apply_flag(options, argument);
  }
}

std::vector<std::pair<const Option*, std::string>> needed_to_replay(const Options& options) {
  std::vector<std::pair<const Option*, std::string>> needed;
  if (options.traffic.size == 0) return needed;
  for (const auto& [name, value] :
       {std::pair("traffic", options.traffic), {"traffic-rules", options.traffic_rules}}) {
    if (value.size != 0)
      needed.emplace_back(std::ranges::find(kOptions, name, &Option::name), view_of(value));
  }
  return needed;
}

void validate_each(const Options& options) {
  require_one_of("strategy", options.strategy,
                 {"auto", "random", "pct", "pos", "surw", "guided", "dfs", "states"});
  require_one_of("memory-model", options.memory_model, {"rc11", "sc"});
  require_one_of("races", options.races, {"report", "explore", "ignore"});
  require_one_of("reset", options.reset, {"auto", "fork"});
  require(options.time >= 0 && options.time_skip >= 0, "The options time and time-skip cannot be negative.");
  require(options.max_steps <= 200'000'000, "The option max-steps can be at most 200000000.");
  require(options.processors >= 1 && options.processors <= 1024,
          "The option processors must be from 1 to 1024.");
  require(options.jobs >= 1 && options.jobs <= 250, "The option jobs must be from 1 to 250.");
  const std::string_view step = view_of(options.break_at);
  require(step == "failure" || step.find_first_not_of("0123456789") == std::string_view::npos,
          "The option break-at needs the number of a step, or `failure`.");
}

void validate(const Options& options) {
  validate_each(options);
  const std::string_view strategy = view_of(options.strategy);
  require(strategy == "pct" || (options.depth == 0 && options.length == 0),
          "The options depth and length need the strategy pct.");
  require(strategy == "dfs" ||
              (options.preemptions == Options::kUnbounded && options.delays == Options::kUnbounded),
          "The options preemptions and delays need the strategy dfs.");
  require(options.break_at.size == 0 || options.replay.size != 0,
          "The option break-at needs the option replay.");
}

}  // namespace plait
