#include "detectors/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "detectors/address_sanitizer.hpp"
#include "detectors/marker.hpp"
#include "detectors/sanitizer_reports.hpp"
#include "memory/mappings.hpp"
#include "memory/sanitizer.hpp"

namespace plait {
namespace {

std::vector<Range> live_blocks(const Execution& execution) {
  if (sanitizer::checks_addresses) return sanitizer::live_blocks();
  std::vector<Range> blocks;
  for (std::uint32_t arena = 0; arena < execution.scene().thread_count(); ++arena) {
    Slots::arena(arena).for_each_block([&](std::uintptr_t block, const Heap::Header& header) {
      if (header.state == Heap::Header::State::live) blocks.push_back({block, block + header.size});
    });
  }
  return blocks;
}

std::vector<Range> roots_in_threads(const Execution& execution) {
  std::vector<Range> roots;
  for (std::uint32_t slot = 0; slot < execution.scene().thread_count(); ++slot) {
    const Thread& thread = execution.thread(ThreadId{slot});
    if (thread.state != ThreadState::finished) roots.push_back(thread.live_stack());
    if (slot != 0) roots.push_back({thread.stack.end, execution.stage().slots[slot].control.end});
  }
  return roots;
}

}  // namespace

void check_leaks(Execution& execution, const std::vector<const void*>& kept) {
  Marker marker(live_blocks(execution), sanitizer::checks_addresses ? sanitizer::may_read : nullptr);
  std::vector<Range> roots = roots_in_threads(execution);
  roots.push_back({address_of(kept.data()), address_of(kept.data() + kept.size())});
  for (const Range root : roots) marker.mark_from(root);
  if (marker.is_done()) return;
  std::vector<Range> regions = writable_regions();
  if (sanitizer::checks_addresses) {
    regions = sanitizer::without_shadow(regions);
    // The sanitizer has large tables, and the program's variables are likelier.
    std::ranges::sort(regions, {}, &Range::size);
  }
  for (const Range region : regions) {
    if (marker.is_done()) return;
    execution.charge(region.size() / 256);
    marker.mark_from(region);
  }
  // LeakSanitizer is too slow to be asked every time, but it knows what the user has told it to ignore.
  if (sanitizer::checks_addresses) {
    if (marker.is_done()) return;
    sanitizer::replace_stack_by(roots);
    sanitizer::ask_for_leaks(execution);
    return;
  }
  const std::vector<Range> leaked = marker.leaked();
  if (leaked.empty()) return;
  std::size_t bytes = 0;
  for (const Range block : leaked) bytes += block.size();
  if (Recorder* recorder = execution.recorder()) {
    for (std::size_t i = 0; i < std::min<std::size_t>(leaked.size(), 3); ++i)
      recorder->show_block(leaked[i].begin);
  }
  execution.fail(FailureKind::leak,
                 fmt::format("At the end, nothing points to {} block{} of {} bytes.", leaked.size(),
                             leaked.size() == 1 ? "" : "s, a total", bytes),
                 1);
}

}  // namespace plait
