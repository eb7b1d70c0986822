#include "detectors/race_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace plait {
namespace {

std::string describe(const Use& use) {
  if ((use.label.kind & Use::kFree) != 0) return "free";
  const int bytes = use.size();
  return fmt::format("{}{} of {} byte{}", (use.label.kind & Use::kAtomic) != 0 ? "atomic " : "",
                     (use.label.kind & Use::kWrite) != 0 ? "write" : "read", bytes, bytes == 1 ? "" : "s");
}

// Points at a load that would have brought the order with it, had it read the newest store.
std::optional<std::string> blame_stale_read(Trace& trace, ThreadNumber writer, ThreadNumber reader,
                                            std::uint32_t since) {
  const auto would_order = [&](const Event& load) {
    if (load.thread != reader || load.op != Op::load || !load.missed || *load.missed >= trace.events.size())
      return false;
    const Event& store = trace.events[*load.missed];
    return store.thread == writer && store.step > since && store.text != "relaxed" && load.text != "relaxed";
  };
  const auto loads = std::ranges::find_last_if(trace.events, would_order);
  if (loads.empty()) return std::nullopt;
  const Event& load = loads.front();
  trace.evidence.push_back({"stale read", reader, load.stack});
  trace.evidence.push_back({"store that it misses", writer, trace.events[load.missed.value_or(0)].stack});
  return "A load reads an older value, and so misses the store that would have ordered them.";
}

// Points at the atomics that carried the news of the earlier access, but not its order.
std::string blame_weak_link(Recorder& recorder, ThreadNumber writer, ThreadNumber reader,
                            std::uint32_t since) {
  if (std::optional<std::string> cause = blame_stale_read(recorder.trace(), writer, reader, since))
    return *cause;
  const auto closeness = [&](const Recorder::WeakLink& link) {
    if (link.store_step <= since) return 0;
    // Of links between the same threads, one that is already half ordered was meant to do the job.
    const int threads = (link.store.thread == writer ? 1 : 0) + (link.load.thread == reader ? 1 : 0);
    return 1 + (2 * threads) + (link.releases || link.acquires ? 1 : 0);
  };
  const auto links = recorder.weak_links() | std::views::reverse;
  const auto best = std::ranges::max_element(links, {}, closeness);
  if (best == links.end() || closeness(*best) == 0)
    return "No lock or atomic orders them. A sleep, a timeout, a failed try_lock or a relaxed atomic is not "
           "enough.";
  std::vector<Evidence>& evidence = recorder.trace().evidence;
  evidence.push_back(
      {best->releases ? "release store" : "store that needs release", best->store.thread, best->store.stack});
  evidence.push_back({best->acquires ? "acquire load that read it" : "load that needs acquire",
                      best->load.thread, best->load.stack});
  return fmt::format("The threads are linked only by an atomic, whose {}.",
                     best->releases   ? "load is not an acquire"
                     : best->acquires ? "store is not a release"
                                      : "store is not a release and whose load is not an acquire");
}

}  // namespace

void report_race(Execution& execution, const Race& race) {
  std::string cause;
  if (Recorder* recorder = execution.recorder()) {
    Trace& trace = recorder->trace();
    const Thread& other = execution.thread(ThreadId{race.earlier.label.thread});
    Evidence earlier =
        recorder->access_at(race.earlier.step, race.earlier.site).value_or(Evidence{"", other.number});
    earlier.label = (race.side_by_side ? "simultaneous " : "earlier ") + describe(race.earlier);
    trace.evidence.push_back(earlier);
    trace.failing_object = recorder->index_of(execution, race.address, ObjectKind::memory);
    cause = race.side_by_side
                ? "Both threads can be at these accesses at once: no lock or atomic orders them."
                : blame_weak_link(*recorder, earlier.thread, execution.self().number, race.earlier.step);
  }
  execution.outcome().raced_apart = !race.side_by_side;
  const auto [low, high] = std::minmax(race.earlier.site, race.later.site);
  execution.fail(FailureKind::data_race,
                 fmt::format("This {} races with another thread's {}. {}", describe(race.later),
                             describe(race.earlier), cause),
                 mix(low, high));
}

void report_race_with_unseen_write(Execution& execution, std::uintptr_t address, const Use& use) {
  if (Recorder* recorder = execution.recorder())
    recorder->trace().failing_object = recorder->index_of(execution, address, ObjectKind::memory);
  execution.outcome().raced_apart = true;
  execution.fail(
      FailureKind::data_race,
      fmt::format("This {} races with another thread's write, which changes the value just before it. That "
                  "write has no hook: look for an assignment of a struct that a call returns, or a call that "
                  "fills it in.",
                  describe(use)),
      use.site);
}

}  // namespace plait
