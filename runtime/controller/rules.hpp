// The rules that executions run under: from the options, or from a token, and over the search's recording.
#pragma once

#include <plait/options.hpp>

#include "corpus/token.hpp"

namespace plait {

Rules rules_of(const Options& options);

// Throws Error if the token was found over a recording that is not the current one.
void require_its_recording(const Token& token);

// The rules that a token was found under, but over the recording that is there now.
Token over_current_recording(Token token);

}  // namespace plait
