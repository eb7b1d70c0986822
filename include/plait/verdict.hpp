// How a search ended.
#pragma once

namespace plait {

enum class Verdict : unsigned char {
  passed,    // the budget is spent, and no execution failed
  verified,  // nothing is left to explore, within the bounds that the report states
  failed,    // an execution failed
  error,     // Plait could not test this program
};

}  // namespace plait
