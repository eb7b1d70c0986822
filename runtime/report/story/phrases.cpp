#include "report/story/phrases.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "report/story/places.hpp"
#include "report/story/quantities.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostGroups = 6;

std::string object_name(const Story& story, std::optional<ObjectIndex> object) {
  return object ? story.objects[*object] : "an unknown object";
}

std::string value_of(const Story& story, const Event& event) {
  using enum Notation::Kind;
  const std::int64_t value = event.value;
  const bool is_atomic = event.object && story.trace.objects[*event.object].kind == ObjectKind::atomic;
  const auto [kind, size] = is_atomic ? story.notations[*event.object] : Notation();
  if (kind == floating && size == sizeof(double)) return fmt::to_string(std::bit_cast<double>(value));
  // Values of 4 bytes come with their sign, and smaller ones without. Any other is of a wider access.
  if (size == 4 && std::in_range<std::int32_t>(value)) {
    const auto bits = static_cast<std::uint32_t>(value);
    if (kind == floating) return fmt::to_string(std::bit_cast<float>(bits));
    if (kind == without_sign) return fmt::to_string(bits);
  }
  if (kind == with_sign && size < 4 && value >> ((8 * size) - 1) == 1)
    return fmt::to_string(value - (INT64_C(1) << (8 * size)));
  // A value beyond 32 bits is more likely a pointer than a count.
  const bool is_large = value > INT64_C(0xffffffff) || (value < 0 && kind == without_sign);
  return is_large ? fmt::format("{:#x}", static_cast<std::uint64_t>(value)) : fmt::to_string(value);
}

// Only an order weaker than the default is worth the room.
std::string order_of(const Event& event) {
  return event.text.empty() || event.text == "seq_cst" ? "" : fmt::format(" ({})", event.text);
}

std::string staleness(const Story& story, const Event& event) {
  if (!event.missed) return {};
  bool reads = event.op != Op::store;
  std::string_view mark = reads ? "stale read" : "reordered store";
  if (*event.missed >= story.trace.events.size()) return fmt::format(" [{}]", mark);
  const Event& store = story.trace.events[*event.missed];
  return fmt::format(" [{}: {} the {} stored by {}{}]", mark, reads ? "misses" : "takes effect before",
                     value_of(story, store), story.thread_label(store.thread), at_place(story, store.stack));
}

std::string_view wording(const Event& event) {
  switch (event.op) {
    case Op::start: return "starts";
    case Op::finish: return "finishes";
    case Op::spawn: return "creates {others}";
    case Op::join: return "joins {others}";
    case Op::detach: return "detaches {others}";
    case Op::exit: return "exits with status {value}";
    case Op::yield: return "yields";
    case Op::sleep: return "sleeps for {duration}";
    case Op::read_clock: return "reads the clock";
    case Op::lock: return "locks {object}";
    case Op::try_lock: return "fails to lock {object}";
    case Op::unlock: return "unlocks {object}";
    case Op::lock_shared: return "locks {object} (shared)";
    case Op::unlock_shared: return "unlocks {object} (shared)";
    case Op::wait: return "waits on {object}";
    case Op::notify_one: return "notifies {object} (wakes {others})";
    case Op::notify_all: return "notifies all on {object} (wakes {others})";
    case Op::spurious_wakeup: return "wakes [spurious wakeup]";
    case Op::timeout:
      if (event.unlucky) return "times out{time} [early timeout: other threads could still run]";
      return event.object ? "times out on {object}{time}" : "wakes{time}";
    case Op::once: return event.value == 1 ? "begins to initialise {object}" : "finds {object} initialised";
    case Op::once_done: return event.value == 1 ? "has initialised {object}" : "fails to initialise {object}";
    case Op::acquire: return "acquires {object} ({value} left)";
    case Op::try_acquire: return "fails to acquire {object}";
    case Op::release: return "releases {object} (now {value})";
    case Op::arrive: return event.others.empty() ? "arrives at {object}" : "opens {object} (wakes {others})";
    case Op::futex_wait: return event.value == 1 ? "waits on {object}" : "need not wait on {object}";
    case Op::futex_wake: return "signals {object} (wakes {others})";
    case Op::load: return "loads {value} from {object}{order}";
    case Op::store: return "stores {value} in {object}{order}";
    case Op::update: return "updates {object} to {value}{order}";
    case Op::compare_exchange:
      if (event.unlucky)
        return "fails to exchange {object}{order} [spurious failure of a weak compare-exchange]";
      return "fails to exchange {object}, which is {value}{order}";
    case Op::fence: return "passes a fence{order}";
    case Op::read: return "reads {object}";
    case Op::write: return "writes {object}";
    case Op::spin: return event.object ? "spins on {object}" : "spins";
    case Op::io: return "calls {text}";
    case Op::destroy: return "destroys {object}";
    case Op::choose: return "chooses {value}";
    case Op::note: return "note: {text}";
    case Op::fault: return "{text} [injected fault]";
  }
  return {};
}

std::string describe_blocked(const Story& story, ThreadNumber number) {
  const TracedThread& thread = story.trace.threads[number];
  if (thread.joins) return "joining " + story.thread_label(*thread.joins);
  if (thread.op == Op::sleep) return "sleeping";
  if (thread.op == Op::io) {
    auto events = story.trace.events | std::views::reverse;
    auto last = std::ranges::find(events, number, &Event::thread);
    if (last != events.end() && last->op == Op::io) return "blocked in " + last->text;
  }
  const std::string& callee = story.locations[thread.stack].callee;
  if (!thread.object) return fmt::format("blocked in {}", callee.empty() ? name_of(thread.op) : callee);

  const TracedObject& object = story.trace.objects[*thread.object];
  const std::string& name = story.objects[*thread.object];
  if (!object.holders.empty()) {
    return fmt::format("waiting for {} ({} by {})", name,
                       object.kind == ObjectKind::once ? "being initialised" : "held",
                       thread_list(story, object.holders));
  }
  // A futex is a detail of the latch, semaphore or future that the user knows.
  bool is_detail = thread.op == Op::futex_wait && !callee.empty();
  return is_detail ? fmt::format("waiting on {} in {}", name, callee) : "waiting on " + name;
}

}  // namespace

Mark mark_of(const Event& event) {
  if (event.missed) return Mark::stale;
  if (event.op == Op::note) return Mark::note;
  if (event.op == Op::fault) return Mark::fault;
  if (event.op == Op::timeout) return event.unlucky ? Mark::early_timeout : Mark::none;
  return event.unlucky || event.op == Op::spurious_wakeup ? Mark::spurious : Mark::none;
}

std::string thread_list(const Story& story, std::vector<ThreadNumber> threads) {
  if (threads.empty()) return "nobody";
  std::ranges::sort(threads);
  threads.erase(std::ranges::unique(threads).begin(), threads.end());
  std::vector<std::string> groups;
  std::size_t next = 0;
  while (next < threads.size() && groups.size() < kMostGroups) {
    ThreadNumber first = threads[next];
    ThreadNumber last = first;
    for (++next; next < threads.size(); ++next, ++last) {
      if (threads[next] != last + 1 || story.threads[last + 1] != story.threads[first]) break;
    }
    groups.push_back((first == last ? "" : fmt::format("T{}-", first)) + story.thread_label(last));
  }
  std::string rest = next == threads.size() ? "" : fmt::format(" and {} more", threads.size() - next);
  return fmt::format("{}{}", fmt::join(groups, ", "), rest);
}

std::string describe_event(const Story& story, const Event& event) {
  using fmt::arg;
  constexpr double kNanosecond = 1e-9;
  return fmt::format(
             fmt::runtime(wording(event)), arg("object", object_name(story, event.object)),
             arg("others", thread_list(story, event.others)), arg("value", value_of(story, event)),
             arg("order", order_of(event)), arg("text", event.text),
             arg("duration", duration(static_cast<double>(event.value) * kNanosecond)),
             arg("time",
                 event.time == 0 ? "" : " at " + duration(static_cast<double>(event.time) * kNanosecond))) +
         staleness(story, event);
}

std::string describe_state(const Story& story, ThreadNumber number) {
  const TracedThread& thread = story.trace.threads[number];
  switch (thread.state) {
    case ThreadState::finished: return "finished";
    case ThreadState::runnable:
      if (thread.op == Op::exit) return "ending the program";
      return thread.op == Op::start ? "not yet started" : "able to run";
    case ThreadState::spinning:
      return thread.object ? "spinning on " + story.objects[*thread.object] : "spinning";
    case ThreadState::blocked:
      return describe_blocked(story, number) +
             (thread.timed && thread.op != Op::sleep ? ", with a timeout" : "");
  }
  return {};
}

std::string describe_origin(const Story& story, ObjectIndex index) {
  const TracedObject& object = story.trace.objects[index];
  if (object.place) return "on the stack of " + story.thread_label(object.place->thread);
  if (!object.block) return {};
  return fmt::format("in a block of {} allocated by {}{}", counted(object.block->size, "byte"),
                     story.thread_label(object.block->thread), at_place(story, object.block->allocated));
}

std::string at_place(const Story& story, StackIndex stack) {
  const Location& location = story.locations[stack];
  if (location.frames.empty()) return {};
  return (location.innermost().file.empty() ? " in " : " at ") + short_place(location.innermost());
}

}  // namespace plait
