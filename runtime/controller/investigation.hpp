// From a program and options to findings: search, shrink, and then confirm and trace in a fresh process.
#pragma once

#include <functional>
#include <plait/options.hpp>
#include <string>

#include "data/findings.hpp"
#include "execution/stage.hpp"

namespace plait {

struct Fuzzing;

struct Case {
  Program program;
  Options options;
  std::string subject;
  std::uint64_t search = 0;  // as in Token
  // The shell command that replays a token, or a file that holds one.
  std::function<std::string(const std::string&)> replay_command;
  std::string name;            // in a corpus
  Fuzzing* fuzzing = nullptr;  // in a campaign
};

// Whether a replay runs in this process, which then has the execution's memory and must end.
bool replays_in_place(const Options& options);

// Anything that stops the test becomes Verdict::error.
Findings investigate(const Case& subject);

}  // namespace plait
