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
          "replay", "Run it with the outside gone: plait traffic replay FILE -- PROGRAM [ARGS...]")),
      classes_(*command_.add_subcommand(
          "classes",
          "Group marked entries by path and by failure: plait traffic classes FILE [-- PROGRAM [ARGS...]]")),
      diff_(*command_.add_subcommand(
          "diff",
          "Show which entries change between two builds: plait traffic diff FILE OLD NEW [-- ARGS...]")) {
  command_.require_subcommand(1);
  record_.add_option("--out", files_.recording, "the recording to write")->type_name("FILE")->required();
  for (CLI::App* replays : {&replay_, &classes_, &diff_})
    replays->add_option("FILE", files_.recording, "the recording")->required();
  diff_.add_option("OLD", builds_.before, "the program before the change")->required();
  diff_.add_option("NEW", builds_.after, "the program after it")->required();
  classes_.add_option("--out", outputs_.representatives, "write a recording of the representatives")
      ->type_name("FILE");
  for (CLI::App* groups : {&classes_, &diff_})
    groups->add_option("--json", outputs_.json, "write the result as JSON")->type_name("FILE");
  for (CLI::App* runs_program : {&record_, &replay_, &classes_, &diff_}) {
    runs_program->add_option("--rules,--traffic-rules", files_.rules, "what to ignore and to redact")
        ->type_name("FILE");
  }
}

int TrafficCommand::run(const std::vector<std::string>& program) {
  if (classes_.parsed()) return classes(files_, outputs_, program);
  if (diff_.parsed()) return diff(files_, {builds_.before, builds_.after, program}, outputs_.json);
  if (program.empty()) throw Error("Name the program to run, after --. See plait traffic --help.");
  return record_.parsed() ? record(files_, program) : replay(files_, program);
}

}  // namespace plait
