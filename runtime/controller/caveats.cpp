#include "controller/caveats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/event_graph.hpp"
#include "model/history.hpp"

namespace plait {

std::string unseen_in(std::span<const std::string> names) {
  const std::span first = names.first(std::min<std::size_t>(names.size(), 3));
  const std::size_t more = names.size() - first.size();
  return fmt::format("{}{} had no hooks, so the atomics and plain accesses there were not visible",
                     fmt::join(first, ", "), more != 0 ? fmt::format(" and {} more", more) : "");
}

void Caveats::add(const Outcome& outcome) {
  all_.overran |= outcome.overran;
  all_.folded |= outcome.folded;
  all_.timed |= outcome.timed;
  all_.weak |= outcome.weak;
  all_.forgot_stores |= outcome.forgot_stores;
  all_.opaque |= outcome.opaque;
  all_.shares_files |= outcome.shares_files;
  all_.mixes_sizes |= outcome.mixes_sizes;
  all_.read_clock |= outcome.read_clock;
  all_.took_signal |= outcome.took_signal;
  all_.reused_blocks |= outcome.reused_blocks;
  all_.offered_spurious |= outcome.offered_spurious;
  all_.offered_faults |= outcome.offered_faults;
  all_.beyond |= outcome.is_beyond();
  reordered_ |= outcome.steered || !outcome.doubt.empty();
  cut_ |= outcome.ending == Ending::cut && !outcome.beyond;
}

bool Caveats::sees_everything(const Program& program) const {
  return program.hooks && program.unhooked_sources.empty() && !all_.folded && !all_.opaque &&
         !all_.forgot_stores && !all_.mixes_sizes && !all_.took_signal && !cut_ && !strayed();
}

std::vector<std::string> Caveats::notes(const Program& program) const {
  std::vector<std::string> notes;
  if (all_.opaque && !program.called_libraries.empty())
    notes.push_back(unseen_in(program.called_libraries) + ".");
  if (all_.took_signal)
    notes.emplace_back(
        "In some schedules a thread ran the handler for its own kill, which Linux runs on the first.");
  if (reordered_) {
    notes.emplace_back(
        "Some schedules sent requests in another order than the recording, and it cannot tell what that "
        "would change.");
  }
  return notes;
}

std::vector<std::string> Caveats::bounds(const Program& program, const Rules& rules) const {
  std::vector<std::string> bounds;
  if (!program.hooks) {
    bounds.emplace_back("threads share data only under locks, since atomics were not visible");
  } else if (all_.weak && rules.stale_reads != 0) {
    bounds.push_back(fmt::format("memory model RC11, with at most {} stale reads", rules.stale_reads));
  } else {
    bounds.emplace_back(all_.weak ? "sequential consistency, although some atomics ask for less"
                                  : "sequential consistency, which is all that these atomics allow");
  }
  if (all_.forgot_stores) {
    bounds.push_back(
        fmt::format("a load reads one of its atomic's last {} stores, within {} atomic operations",
                    History::kMostStores, EventGraph::kWindow));
  }
  if (program.hooks && rules.races == Races::ignore)
    bounds.emplace_back("no data races, which were not looked for");
  if (std::ranges::any_of(rules.refinements.accesses, &Site::benign))
    bounds.emplace_back("some data races were suppressed");
  if (!program.unhooked_sources.empty()) {
    bounds.emplace_back("files without hooks share data only under locks");
  } else if (program.is_stripped) {
    bounds.emplace_back("every file has hooks, which a stripped program does not show");
  }
  if (all_.opaque)
    bounds.emplace_back("precompiled libraries were not interrupted between their own atomics");
  if (all_.mixes_sizes) bounds.emplace_back("atomics that overlap in part order all that came before them");
  if (all_.reused_blocks && rules.canonical)
    bounds.emplace_back("a freed block was not watched once its place was allocated again");
  if (all_.took_signal)
    bounds.emplace_back("a signal interrupts the first thread only in a sleep or a wait for descriptors");
  if (all_.shares_files) bounds.emplace_back("threads share files on disk only under locks");
  if (all_.offered_spurious) bounds.push_back(fmt::format("at most {} spurious wakeups", rules.spurious));
  if (rules.recording != 0) bounds.emplace_back("the outside answers as in the recording");
  if (all_.offered_faults)
    bounds.push_back(rules.faults == 0 ? "no faults" : fmt::format("at most {} faults", rules.faults));
  if (all_.timed && rules.time_skip < ~std::uint64_t{0}) {
    bounds.push_back(fmt::format("timeouts skip at most {:g} s", static_cast<double>(rules.time_skip) / 1e9));
  }
  if (all_.read_clock)
    bounds.emplace_back("the clock advances about 1 microsecond a step, and jumps only to a timeout");
  if (all_.folded)
    bounds.emplace_back("a loop that rereads unchanged memory was interrupted only in its first 8 rounds");
  if (cut_) bounds.push_back(fmt::format("the first {} steps", rules.max_steps));
  return bounds;
}

}  // namespace plait
