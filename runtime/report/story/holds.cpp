#include "report/story/holds.hpp"

#include <map>

namespace plait {

bool blocks(const Event& event) {
  return event.op == Op::wait || event.op == Op::sleep || (event.op == Op::futex_wait && event.value == 1) ||
         (event.op == Op::arrive && event.others.empty());
}

bool takes_lock(const Event& event) {
  return event.op == Op::lock || event.op == Op::lock_shared || (event.op == Op::once && event.value == 1);
}

std::optional<ObjectIndex> lock_released_by(const Event& event) {
  bool unlocks = event.op == Op::unlock || event.op == Op::unlock_shared || event.op == Op::once_done;
  return unlocks ? event.object : event.released;
}

std::vector<Hold> find_holds(const Trace& trace) {
  std::vector<Hold> holds;
  // Positions in `holds`. A recursive mutex has several.
  std::map<std::pair<ObjectIndex, ThreadNumber>, std::vector<std::size_t>> open;
  for (std::size_t position = 0; position < trace.events.size(); ++position) {
    const Event& event = trace.events[position];
    if (event.object && takes_lock(event)) {
      open[{*event.object, event.thread}].push_back(holds.size());
      holds.push_back({*event.object, event.thread, position});
    } else if (std::optional<ObjectIndex> object = lock_released_by(event)) {
      std::vector<std::size_t>& nested = open[{*object, event.thread}];
      if (!nested.empty()) {
        holds[nested.back()].released = position;
        nested.pop_back();
      } else if (trace.omitted_steps > 0) {
        holds.push_back({*object, event.thread, std::nullopt, position});
      }
    }
  }
  for (ObjectIndex object = 0; object < trace.objects.size(); ++object) {
    for (ThreadNumber holder : trace.objects[object].holders) {
      if (open[{object, holder}].empty()) holds.push_back({object, holder});
    }
  }
  return holds;
}

std::vector<Wakeup> find_wakeups(const Trace& trace) {
  std::vector<Wakeup> wakeups;
  std::map<ThreadNumber, std::size_t> pending;
  for (std::size_t position = 0; position < trace.events.size(); ++position) {
    const Event& event = trace.events[position];
    if (auto woken = pending.extract(event.thread)) wakeups[woken.mapped()].resumed = position;
    if (event.op == Op::join || event.op == Op::detach) continue;
    for (ThreadNumber other : event.others) {
      if (other == event.thread) continue;
      pending[other] = wakeups.size();
      wakeups.push_back({position, other});
    }
  }
  return wakeups;
}

}  // namespace plait
