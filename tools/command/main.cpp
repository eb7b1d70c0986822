// The plait command: reads its command line and hands over to a subcommand.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "compile.hpp"
#include "options/table.hpp"
#include "report/report.hpp"
#include "run.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace plait {
namespace {

void add_search_options(CLI::App& command, OptionValues& values) {
  for (const Option& option : option_table()) {
    const std::string name(option.name);
    const std::string help(option.help);
    if (option.value_name.empty()) {
      command.add_flag_function(
          "--" + name, [&values, name](std::int64_t count) { values[name] = count > 0 ? "true" : "false"; },
          help);
    } else {
      command
          .add_option_function<std::string>(
              "--" + name, [&values, name](const std::string& value) { values[name] = value; }, help)
          ->type_name(std::string(option.value_name))
          ->take_last();
    }
  }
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
  const std::vector<std::string> rest = run_command.remaining();
  if (!rest.empty() && rest.front().starts_with('-'))
    throw Error(fmt::format("There is no option {}. See plait run --help.", rest.front()));
  if (!rest.empty() && separator != arguments + count)
    throw Error(fmt::format("\"{}\" is no option. See plait run --help.", rest.front()));
  if (program.empty()) program = rest;
  if (program.empty()) throw Error("Name the program to run: plait run [OPTIONS] -- PROGRAM [ARGS...]");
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
