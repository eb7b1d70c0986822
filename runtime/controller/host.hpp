// The process that asks for a search: how it was started, and what it holds.
#pragma once

#include <plait/options.hpp>
#include <span>
#include <string>
#include <vector>

#include "data/findings.hpp"
#include "execution/stage.hpp"

namespace plait {

// As the process was started.
std::vector<std::string> process_arguments();

// Fills in all that follows from the process as it is now. Throws Error if Plait cannot work in it.
void survey_process(Program& program);

// What a result has to say about the way that the program was built.
std::vector<std::string> notes_on(const Program& program);
// A sentence to add when a token does not fit, with its space, if addresses differ from run to run.
std::string doubt_about_addresses();

bool wants_colour(int descriptor);

// Ends the process as Ctrl-C would have.
[[noreturn]] void end_as_interrupted();

}  // namespace plait
