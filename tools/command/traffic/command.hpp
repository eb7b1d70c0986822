// `plait traffic`: its subcommands and their options.
#pragma once

#include <CLI/App.hpp>
#include <string>
#include <vector>

#include "traffic/classes.hpp"
#include "traffic/diff.hpp"
#include "traffic/record.hpp"

namespace plait {

class TrafficCommand {
 public:
  explicit TrafficCommand(CLI::App& app);

  [[nodiscard]] bool is_chosen() const { return command_.parsed(); }
  // `program` is what follows `--`. Returns the exit status.
  int run(const std::vector<std::string>& program);

 private:
  CLI::App& command_;
  CLI::App& record_;
  CLI::App& replay_;
  CLI::App& classes_;
  CLI::App& diff_;
  TrafficFiles files_;
  ClassesOutputs outputs_;
  Builds builds_;
};

}  // namespace plait
