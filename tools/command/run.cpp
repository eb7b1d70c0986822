#include "run.hpp"

#include <poll.h>
#include <sys/stat.h>

#include "installation.hpp"
#include "options/table.hpp"
#include "process.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/launch.hpp"
#include "traffic/wire/launch.hpp"

namespace plait {
namespace {

// How long a pipe has to show that it carries input, and is not merely inherited.
constexpr int kPipePatienceMs = 50;

}  // namespace

void keep_input() {
  struct stat status{};
  if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode)) return;
  pollfd input{STDIN_FILENO, POLLIN, 0};
  const bool is_piped = S_ISFIFO(status.st_mode);
  if (int ends[2]; is_piped && poll(&input, 1, kPipePatienceMs) == 0 && pipe(ends) == 0) {
    // Input may yet come. A program that reads this silent pipe gets an error, and not an empty input.
    dup2(Descriptor(ends[0]).number(), STDIN_FILENO);
    fcntl(Descriptor(ends[1]).number(), F_DUPFD, kFirstOwnDescriptor);
    return;
  }
  const std::string text = is_piped ? read_all(STDIN_FILENO) : "";
  dup2(memory_file(text).number(), STDIN_FILENO);
}

Options export_options(const OptionValues& values) {
  Options options;
  for (const Option& option : option_table()) {
    const auto given = values.find(option.name);
    if (given == values.end()) continue;
    option.set(options, given->second);
    setenv(option.variable().c_str(), given->second.c_str(), 1);
  }
  apply_overrides(options, {});
  validate_each(options);
  return options;
}

void run(const std::string& command, const OptionValues& values, const std::vector<std::string>& program) {
  const Options options = export_options(values);
  validate(options);
  // A test binary may well have tests with a recording and tests without.
  if (options.traffic.size == 0 && (values.contains("faults") || values.contains("traffic-rules")))
    throw Error("The options faults and traffic-rules need the option traffic.");
  const std::string path = find_testable_program(program.front());
  const std::string runtime = Installation::find().runtime();
  keep_input();
  // The constructors of libraries run before any execution, and must not reach the outside either.
  if (options.traffic.size != 0) seal_off();

  // The loader splits its list at spaces and colons, so the library is named through a descriptor if need be.
  const Descriptor library(
      runtime.find_first_of(" :") == std::string::npos ? -1 : open(runtime.c_str(), O_RDONLY));
  const std::string name = library ? path_of_descriptor(library.number()) : runtime;
  const char* variable = std::getenv("LD_PRELOAD");
  const std::string preload = variable != nullptr ? variable : "";
  setenv(launch::kPreload, preload.c_str(), 1);
  setenv("LD_PRELOAD", (preloads_before(path) + (preload.empty() ? name : name + ":" + preload)).c_str(), 1);
  setenv(launch::kCommand, command.c_str(), 1);
  launch::prepare();
  become(path, program);
}

}  // namespace plait
