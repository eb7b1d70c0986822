// The plait command: reads its command line and hands over to a subcommand.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "compile.hpp"
#include "fuzz.hpp"
#include "merge.hpp"
#include "options/table.hpp"
#include "report/report.hpp"
#include "run.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "traffic/command.hpp"

namespace plait {
namespace {

CLI::Option* add_value(CLI::App& command, OptionValues& values, const std::string& name,
                       const std::string& type, const std::string& help) {
  return command
      .add_option_function<std::string>(
          "--" + name, [&values, name](const std::string& value) { values[name] = value; }, help)
      ->type_name(type)
      ->take_last();
}

void add_search_options(CLI::App& command, OptionValues& values) {
  for (const Option& option : option_table()) {
    const std::string name(option.name);
    const std::string help(option.help);
    if (option.value_name.empty()) {
      command.add_flag_function(
          "--" + name, [&values, name](std::int64_t count) { values[name] = count > 0 ? "true" : "false"; },
          help);
    } else {
      add_value(command, values, name, std::string(option.value_name), help);
    }
  }
}

CLI::App& add_fuzz(CLI::App& app, OptionValues& values) {
  CLI::App& command = *app.add_subcommand(
      "fuzz",
      "Search all of a program's tests at length: plait fuzz --time 8h --corpus DIR -- PROGRAM [ARGS...]");
  add_value(command, values, "junit", "FILE", "write the result as JUnit XML");
  add_value(command, values, "shard", "I/N", "be the Ith of N campaigns, which share no seeds");
  add_search_options(command, values);
  for (const auto& [name, help] :
       {std::pair("--corpus", "the folder that keeps what is found, and to resume from"),
        {"--time", "how long to go on (default 1m)"},
        {"--executions", "stop each test after N executions"},
        {"--seed", "seed of the first slice (default: a fresh one)"},
        {"--jobs", "processes at once (default: one for each core)"},
        {"--html", "write a summary page, with links to the corpus's timelines"}}) {
    command.get_option(name)->description(help);
  }
  for (const char* name : {"--replay", "--regression", "--break-at", "--chrome-trace"})
    command.get_option(name)->group("");
  return *command.prefix_command();
}

CLI::App& add_merge(CLI::App& app, OptionValues& values, std::vector<std::string>& sources) {
  CLI::App& command =
      *app.add_subcommand("merge", "Join the corpora of campaigns: plait merge --corpus OUT DIR...");
  add_value(command, values, "corpus", "OUT", "the folder that receives the union")->required();
  add_value(command, values, "junit", "FILE", "write the result as JUnit XML");
  add_value(command, values, "html", "FILE", "write a summary page");
  add_value(command, values, "json", "FILE", "write the result as JSON");
  command.add_option("DIR", sources, "the corpora to read");
  return command;
}

int report_error(const std::string& message, const OptionValues& values) {
  fmt::print(stderr, "plait: {}\n", message);
  if (const auto json = values.find("json"); json != values.end()) {
    Findings findings;
    findings.error = message;
    try {
      write_file(json->second, Report(findings).json());
    } catch (const Error& error) {
      fmt::print(stderr, "plait: {}\n", error.what());
    }
  }
  return exit_status(Verdict::error);
}

int dispatch(int count, char** arguments, OptionValues& values) {
  const std::string_view first = count > 1 ? arguments[1] : "";
  if (first == "c++" || first == "cc") compile(first == "c++", {arguments + 2, arguments + count});

  CLI::App app("Plait: deterministic concurrency testing for unmodified C and C++.", "plait");
  app.set_version_flag("--version", "plait " PLAIT_VERSION);
  app.require_subcommand(1);
  app.footer("Exit status: 0 no failure, 1 failure found, 2 could not test.");
  app.add_subcommand("c++", "Run $CXX with Plait's hooks: plait c++ ARGS...");
  app.add_subcommand("cc", "Run $CC with Plait's hooks: plait cc ARGS...");
  CLI::App& run_command =
      *app.add_subcommand("run", "Explore a program's schedules: plait run [OPTIONS] -- PROGRAM [ARGS...]");
  add_search_options(run_command, values);
  const CLI::App& fuzz_command = add_fuzz(app, values);
  std::vector<std::string> sources;
  const CLI::App& merge_command = add_merge(app, values, sources);
  TrafficCommand traffic_command(app);
  // All that follows `--` is the program's, exactly as it is.
  char** const separator = std::find(arguments, arguments + count, std::string_view("--"));
  std::vector<std::string> program(std::min(separator + 1, arguments + count), arguments + count);
  run_command.prefix_command();
  try {
    if (!first.empty() && !first.starts_with('-') &&
        app.get_subcommands([&](CLI::App* known) { return known->get_name() == first; }).empty()) {
      throw Error(fmt::format("There is no command \"{}\". See plait --help.", first));
    }
    app.parse(static_cast<int>(separator - arguments), arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}. See plait --help.", error.what()));
  }
  if (traffic_command.is_chosen()) return traffic_command.run(program);
  if (merge_command.parsed()) {
    sources.insert(sources.end(), program.begin(), program.end());
    if (sources.empty()) throw Error("Name the corpora to join: plait merge --corpus OUT DIR...");
    return merge(values, sources);
  }
  const CLI::App& chosen = fuzz_command.parsed() ? fuzz_command : run_command;
  const std::string& name = chosen.get_name();
  const std::vector<std::string> rest = chosen.remaining();
  if (!rest.empty() && rest.front().starts_with('-'))
    throw Error(fmt::format("There is no option {}. See plait {} --help.", rest.front(), name));
  if (!rest.empty() && separator != arguments + count)
    throw Error(fmt::format("\"{}\" is no option. See plait {} --help.", rest.front(), name));
  if (program.empty()) program = rest;
  if (program.empty())
    throw Error(fmt::format("Name the program to run: plait {} [OPTIONS] -- PROGRAM [ARGS...]", name));
  if (fuzz_command.parsed()) return fuzz(arguments[0], values, program);
  run(arguments[0], values, program);
}

}  // namespace
}  // namespace plait

int main(int count, char** arguments) {
  plait::OptionValues values;
  try {
    return plait::dispatch(count, arguments, values);
  } catch (const std::exception& error) {
    return plait::report_error(error.what(), values);
  }
}
