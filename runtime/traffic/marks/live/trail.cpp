#include "traffic/marks/live/trail.hpp"

#include <algorithm>

#include "support/hash.hpp"
#include "traffic/marks/live/context.hpp"

namespace plait::marks {

void Trail::add(std::uintptr_t place) {
  if (is_cut_) return;
  // The program's allocator and its signal handlers may be instrumented too.
  Trail* const own = std::exchange(trail_of_thread, nullptr);
  {
    const std::lock_guard lock(mutex_);
    places_.push_back(place);
    if (places_.size() >= tidy_at_) tidy();
  }
  trail_of_thread = own;
}

void Trail::tidy() {
  std::ranges::sort(places_);
  places_.erase(std::ranges::unique(places_).begin(), places_.end());
  tidy_at_ = std::max(tidy_at_, 2 * places_.size());
}

std::vector<std::uintptr_t> Trail::places() {
  const std::lock_guard lock(mutex_);
  tidy();
  return places_;
}

// For -fsanitize-coverage=trace-pc.
extern "C" [[gnu::visibility("default")]] void __sanitizer_cov_trace_pc() {
  if (Trail* trail = trail_of_thread) trail->visit(address_of(__builtin_return_address(0)));
}

// For -finstrument-functions.
extern "C" [[gnu::visibility("default")]] void __cyg_profile_func_enter(void* /*function*/,
                                                                        void* /*caller*/) {
  if (Trail* trail = trail_of_thread) trail->visit(address_of(__builtin_return_address(0)));
}

}  // namespace plait::marks
