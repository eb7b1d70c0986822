#include "strategies/pos_groups.hpp"

#include <algorithm>
#include <bit>
#include <functional>

namespace plait {

// The logarithm is a straight line between powers of two. Floating point would change the program's flags.
std::uint64_t PosGroups::draw_delay() {
  const std::uint64_t priority = random_.next() | 1;
  const std::uint64_t halvings = std::countl_zero(priority);
  return (halvings << 32) + (~(priority << halvings) >> 31);
}

void PosGroups::enqueue(Group& group) {
  set_aside_.remove_all(group.members);
  ++group.version;
  if (queue_.size() > (4 * group_of_.size())) {
    std::erase_if(queue_, [](const Entry& entry) { return entry.version != entry.group->version; });
    std::ranges::make_heap(queue_, std::greater(), &Entry::delay);
  }
  queue_.push_back({group.delay, &group, group.version});
  std::ranges::push_heap(queue_, std::greater(), &Entry::delay);
}

void PosGroups::admit(ThreadId id, const Pending& pending) {
  // An operation with no object races with nothing, and is on its own.
  Group& group = groups_[pending.object != 0 ? (2 * pending.object) + (only_reads(pending.op) ? 1 : 0)
                                             : 2 * std::uintptr_t{index(id)}];
  const std::uint64_t delay = draw_delay();
  const bool leads = group.members.empty() || delay < group.delay;
  if (leads) {
    group.delay = delay;
    group.best = id;
  }
  const bool was_set_aside = !leads && set_aside_.contains(*group.members.begin());
  group.members.add(id);
  grouped_.add(id);
  group_of_[index(id)] = &group;
  if (leads || was_set_aside) enqueue(group);
}

void PosGroups::update(const Scene& scene, const ThreadSet& able) {
  scratch::grow(group_of_, scene.thread_count());
  able_ = &able;
  some_.assign_difference(able, grouped_);
  for (const ThreadId id : some_) admit(id, scene.pending(id));
  some_.assign_common(set_aside_, able);
  while (!some_.empty()) {
    Group& group = *group_of_[index(*some_.begin())];
    some_.remove_all(group.members);
    enqueue(group);
  }
}

ThreadId PosGroups::highest() {
  for (;; queue_.pop_back()) {
    if (const Group& group = *queue_.front().group; queue_.front().version == group.version) {
      if (able_->contains(group.best)) return group.best;
      some_.assign_common(group.members, *able_);
      if (!some_.empty()) return some_.draw(random_);
      set_aside_.add_all(group.members);
    }
    std::ranges::pop_heap(queue_, std::greater(), &Entry::delay);
  }
}

void PosGroups::redraw(Group& group, std::uint64_t least) {
  ++group.version;
  if (group.members.empty()) return;
  group.best = group.members.draw(random_);
  group.delay = least + (draw_delay() / group.members.size());
  enqueue(group);
}

void PosGroups::run(ThreadId id) {
  Group& group = *group_of_[index(id)];
  group.members.remove(id);
  grouped_.remove(id);
  // Reads do not race with each other, so the rest of them stay behind the one that was best.
  redraw(group, group.key % 2 != 0 ? group.delay : 0);
  if (Group* other = groups_.find(group.key ^ 1)) redraw(*other, 0);
}

}  // namespace plait
