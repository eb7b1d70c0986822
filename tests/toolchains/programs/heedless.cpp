// Takes anything but a failure for a pass.
#include <plait/plait.hpp>

int main() {
  return plait::explore({}, [] {}).verdict == plait::Verdict::failed ? 1 : 0;
}
