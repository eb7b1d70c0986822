#include "traffic/command.hpp"

#include <CLI/CLI.hpp>

#include "support/error.hpp"

namespace plait {

TrafficCommand::TrafficCommand(CLI::App& app)
    : command_(*app.add_subcommand("traffic", "Record a program's calls to the outside, and replay them")),
      record_(*command_.add_subcommand(
          "record",
          "Run a program and record its calls: plait traffic record --out FILE -- PROGRAM [ARGS...]")),
      replay_(*command_.add_subcommand(
          "replay", "Run it with the outside gone: plait traffic replay FILE -- PROGRAM [ARGS...]")) {
  command_.require_subcommand(1);
  record_.add_option("--out", files_.recording, "the recording to write")->type_name("FILE")->required();
  replay_.add_option("FILE", files_.recording, "the recording")->required();
  for (CLI::App* runs_program : {&record_, &replay_}) {
    runs_program->add_option("--rules,--traffic-rules", files_.rules, "what to ignore and to redact")
        ->type_name("FILE");
  }
}

int TrafficCommand::run(const std::vector<std::string>& program) {
  if (program.empty()) throw Error("Name the program to run, after --. See plait traffic --help.");
  return record_.parsed() ? record(files_, program) : replay(files_, program);
}

}  // namespace plait
