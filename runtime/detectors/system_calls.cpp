#include "detectors/system_calls.hpp"

#include <sys/prctl.h>

#include <algorithm>

#include "detectors/signals.hpp"
#include "support/processor.hpp"

namespace plait::system_calls {
namespace {

volatile char selector = SYSCALL_DISPATCH_FILTER_ALLOW;
bool watching = false;
// A signal costs more than the reset that it might save, so after this many in a row it stops looking.
constexpr int kMostInARow = 64;
int in_a_row = 0;

void on_system_call(int /*signal*/, siginfo_t* info, void* context) {
  selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  processor::Interrupted(context).repeat_system_call(info->si_syscall);
}

}  // namespace

void start_watching() {
  handle_signal(SIGSYS, on_system_call);
  watching = prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, 0, 0, &selector) == 0;
}

void arm() {
  if (watching && in_a_row < kMostInARow) selector = SYSCALL_DISPATCH_FILTER_BLOCK;
}

bool any_made() { return selector == SYSCALL_DISPATCH_FILTER_ALLOW; }

bool disarm() {
  const bool made = any_made();
  selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  in_a_row = made ? std::min(in_a_row + 1, kMostInARow) : 0;
  return made;
}

}  // namespace plait::system_calls
