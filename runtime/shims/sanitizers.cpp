// What a sanitizer's library calls.
#include "detectors/sanitizer_reports.hpp"
#include "shims/shim.hpp"

namespace plait {

// GCC's UBSan sets itself up at its first report, which undoes the redirection. It calls this before it
// prints.
PLAIT_SHIM(void, __ubsan_on_report) { sanitizer::redirect_again(); }

}  // namespace plait
