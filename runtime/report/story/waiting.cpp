#include "report/story/waiting.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/story/internals.hpp"
#include "report/story/phrases.hpp"
#include "report/story/places.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostOfCycle = 8;
constexpr std::size_t kMostObjects = 3;
constexpr std::size_t kMostPlaces = 3;
constexpr std::ptrdiff_t kFewTimeouts = 20;

std::vector<ThreadNumber> awaited_by(const Trace& trace, ThreadNumber number) {
  const TracedThread& thread = trace.threads[number];
  if (thread.state != ThreadState::blocked) return {};
  if (thread.joins) return {*thread.joins};
  return thread.object ? trace.objects[*thread.object].holders : std::vector<ThreadNumber>{};
}

// Depth first. On success, `path` is the cycle.
bool reaches_cycle(const Trace& trace, ThreadNumber thread, std::vector<bool>& seen,
                   std::vector<ThreadNumber>& path) {
  if (auto start = std::ranges::find(path, thread); start != path.end()) {
    path.erase(path.begin(), start);
    return true;
  }
  if (seen[thread]) return false;
  seen[thread] = true;
  path.push_back(thread);
  for (ThreadNumber next : awaited_by(trace, thread)) {
    if (reaches_cycle(trace, next, seen, path)) return true;
  }
  path.pop_back();
  return false;
}

std::string where_taken(const Story& story, ObjectIndex object, ThreadNumber holder) {
  for (const Hold& hold : story.holds) {
    if (hold.object != object || hold.thread != holder || hold.released || !hold.taken) continue;
    std::string place = at_place(story, story.trace.events[*hold.taken].stack);
    return place.empty() ? "" : fmt::format(" (taken{})", place);
  }
  return {};
}

// A reader that readers keep out has a writer before it, in a lock that prefers those.
std::string behind_writer(const Story& story, const TracedThread& thread) {
  const Trace& trace = story.trace;
  if (thread.op != Op::lock_shared) return {};
  const bool has_readers = std::ranges::any_of(story.holds, [&](const Hold& hold) {
    return hold.object == thread.object && !hold.released && hold.taken &&
           trace.events[*hold.taken].op == Op::lock_shared;
  });
  const auto writer = std::ranges::find_if(trace.threads, [&](const TracedThread& other) {
    return other.state == ThreadState::blocked && other.op == Op::lock && other.object == thread.object;
  });
  if (!has_readers || writer == trace.threads.end()) return {};
  return " for reading, but waits behind the writer " + story.thread_label(writer - trace.threads.begin());
}

// Whether the event could end a wait on its object, or a spin.
bool signals(const Event& event) {
  constexpr Op kSignals[] = {Op::notify_one, Op::notify_all, Op::release, Op::arrive,
                             Op::futex_wake, Op::store,      Op::update,  Op::write};
  return std::ranges::find(kSignals, event.op) != std::end(kSignals);
}

std::string fate_of(const Trace& trace, const std::vector<ThreadNumber>& threads) {
  std::set<std::string_view> fates;
  for (ThreadNumber thread : threads) fates.insert(name_of(trace.threads[thread].state));
  return fmt::format("{}", fmt::join(fates, " or "));
}

// What became of the last signal. The usual answers are the usual bugs: too early, or to the wrong thread.
std::string outcome_of(const Event& last, const std::vector<ThreadNumber>& waiters) {
  if (last.op != Op::notify_one && last.op != Op::notify_all && last.op != Op::futex_wake) return {};
  if (last.others.empty()) return ", before the wait began";
  auto still_waits = [&](ThreadNumber woken) { return std::ranges::contains(waiters, woken); };
  return std::ranges::all_of(last.others, still_waits) ? ", which only waited again" : "";
}

// A word of memory can be changed unseen, by code without hooks. Every call on any other object is seen.
std::string describe_silence(const Trace& trace, ObjectKind kind) {
  std::string_view span = trace.omitted_steps == 0 ? "this execution" : "the steps kept";
  if (kind == ObjectKind::atomic || kind == ObjectKind::memory)
    return fmt::format("Plait saw no change to it in {}.", span);
  std::string_view done = kind == ObjectKind::condition_variable ? "notified"
                          : kind == ObjectKind::futex            ? "signalled"
                                                                 : "changed";
  return fmt::format("No thread has {} it in {}.", done, span);
}

void explain_signals(const Story& story, ObjectIndex object, const std::vector<ThreadNumber>& waiters,
                     std::vector<std::string>& sentences) {
  const Trace& trace = story.trace;
  bool notifiable = trace.objects[object].kind == ObjectKind::condition_variable;
  const Event* last = nullptr;
  bool only_wakes = true;
  std::vector<ThreadNumber> signallers;
  std::set<std::string> places;
  for (const Event& event : trace.events) {
    // A futex and the atomic that it watches are one word of memory.
    if (!signals(event) || !event.object) continue;
    if (trace.objects[*event.object].address != trace.objects[object].address) continue;
    // A library marks its own object before it waits on it.
    bool prepares =
        story.locations[event.stack].frames == story.locations[trace.threads[event.thread].stack].frames;
    if (prepares &&
        (is_bookkeeping(story, event) || facility_at(story.locations[event.stack]).contains("future")))
      continue;
    last = &event;
    only_wakes &= event.op == Op::futex_wake;
    signallers.push_back(event.thread);
    std::string place = at_place(story, event.stack);
    if (!place.empty() && places.size() < kMostPlaces) places.insert(place);
  }
  std::string_view verb = notifiable ? "notify" : "change";
  std::string_view done = notifiable ? "notified" : only_wakes ? "signalled" : "changed";
  std::string_view stuck = trace.threads[waiters.front()].state == ThreadState::spinning ? "spin" : "wait";
  sentences.push_back(fmt::format(
      fmt::runtime(waiters.size() == 1 ? "{0} {1}s on {2}, and nobody is left to {3} it."
                                       : "{4} threads {1} on {2}, and nobody is left to {3} it: {0}."),
      thread_list(story, waiters), stuck, story.objects[object], verb, waiters.size()));
  auto expires = [&](const Event& event) { return event.op == Op::timeout && event.object == object; };
  if (std::ranges::count_if(trace.events, expires) > kFewTimeouts)
    sentences.emplace_back("Its timeouts do not help: each only leads to another wait.");
  if (last == nullptr) {
    sentences.push_back(describe_silence(trace, trace.objects[object].kind));
    return;
  }
  sentences.push_back(fmt::format("It was {}{} by {} (now {}).", done, fmt::join(places, " and"),
                                  thread_list(story, signallers), fate_of(trace, signallers)));
  sentences.push_back(fmt::format("Last, at step {}, {} {}{}.", last->step, story.thread_label(last->thread),
                                  describe_event(story, *last), outcome_of(*last, waiters)));
}

void explain_abandoned(const Story& story, ObjectIndex object, const std::vector<ThreadNumber>& waiters,
                       std::vector<std::string>& sentences) {
  for (ThreadNumber holder : story.trace.objects[object].holders) {
    if (story.trace.threads[holder].state != ThreadState::finished) continue;
    sentences.push_back(fmt::format("{} finished while it held {}{}, which blocks {}.",
                                    story.thread_label(holder), story.objects[object],
                                    where_taken(story, object, holder), thread_list(story, waiters)));
    return;
  }
}

}  // namespace

std::vector<ThreadNumber> find_cycle(const Trace& trace) {
  std::vector<bool> seen(trace.threads.size());
  std::vector<ThreadNumber> path;
  for (ThreadNumber thread = 0; thread < seen.size() && path.empty(); ++thread)
    reaches_cycle(trace, thread, seen, path);
  return path;
}

std::vector<std::string> explain_cycle(const Story& story, const std::vector<ThreadNumber>& cycle) {
  std::vector<std::string> sentences;
  for (std::size_t index = 0; index < std::min(cycle.size(), kMostOfCycle); ++index) {
    ThreadNumber number = cycle[index];
    const TracedThread& previous = story.trace.threads[cycle[(index + cycle.size() - 1) % cycle.size()]];
    std::string holding;
    if (previous.object && !previous.joins) {
      holding = fmt::format(" holds {}{} and", story.objects[*previous.object],
                            where_taken(story, *previous.object, number));
    }
    const TracedThread& thread = story.trace.threads[number];
    std::string wanted = thread.joins ? "joins " + story.thread_label(*thread.joins)
                         : thread.object
                             ? "wants " + story.objects[*thread.object] + behind_writer(story, thread)
                             : "waits";
    sentences.push_back(fmt::format("{}{} {}.", story.thread_label(number), holding, wanted));
  }
  if (cycle.size() > kMostOfCycle)
    sentences.push_back(fmt::format("And so on for {} more.", cycle.size() - kMostOfCycle));
  return sentences;
}

std::vector<std::string> explain_waits(const Story& story) {
  std::map<ObjectIndex, std::vector<ThreadNumber>> waiters;
  for (ThreadNumber number = 0; number < story.trace.threads.size(); ++number) {
    const TracedThread& thread = story.trace.threads[number];
    bool stuck = thread.state == ThreadState::blocked || thread.state == ThreadState::spinning;
    if (stuck && thread.object && !thread.joins) waiters[*thread.object].push_back(number);
  }
  std::vector<std::string> sentences;
  std::size_t explained = 0;
  for (const auto& [object, threads] : waiters) {
    std::size_t before = sentences.size();
    if (story.trace.objects[object].holders.empty()) explain_signals(story, object, threads, sentences);
    explain_abandoned(story, object, threads, sentences);
    if (sentences.size() > before && ++explained == kMostObjects) break;
  }
  return sentences;
}

}  // namespace plait
