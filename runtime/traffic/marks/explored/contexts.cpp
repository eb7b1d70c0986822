#include "traffic/marks/explored/contexts.hpp"

#include <algorithm>
#include <optional>
#include <ranges>

namespace plait::marks {
namespace {

// Threads that have ended, and whose slots others have taken, are found by trying. So many may lie in a row.
constexpr int kMostForgotten = 2;

[[gnu::tls_model("initial-exec")]] constinit thread_local std::optional<void*> own;

}  // namespace

void* Contexts::current() {
  if (!own) own = changes_.empty() ? nullptr : at_birth(execution_.self().lineage);
  return *own;
}

void* Contexts::exchange(void* request) {
  void* const earlier = current();
  const Thread& self = execution_.self();
  auto latest_first = changes_ | std::views::reverse;
  const auto last = std::ranges::find(latest_first, self.lineage, &Change::lineage);
  if (last != latest_first.end() && last->children == self.children) {
    last->request = request;
  } else {
    changes_.push_back({self.lineage, self.children, request});
  }
  own = request;
  return earlier;
}

// A thread's lineage is a hash of its parent's and of which child it is.
bool Contexts::descends(std::uint64_t lineage, std::uint64_t ancestor, int generations) const {
  if (generations == 0) return lineage == ancestor;
  for (std::uint32_t child = 1; child <= execution_.self().number; ++child) {
    if (descends(lineage, mix(ancestor, child), generations - 1)) return true;
  }
  return false;
}

void* Contexts::at_birth(std::uint64_t lineage) const {
  if (lineage == execution_.thread(ThreadId::first).lineage) return nullptr;
  const std::uint32_t slots = execution_.scene().thread_count();
  for (int forgotten = 0; forgotten <= kMostForgotten; ++forgotten) {
    for (std::uint32_t known = 0; known < slots + changes_.size(); ++known) {
      const Thread* thread = known < slots ? &execution_.thread(ThreadId{known}) : nullptr;
      const std::uint64_t parent = thread != nullptr ? thread->lineage : changes_[known - slots].lineage;
      const std::uint32_t children = thread != nullptr ? thread->children : execution_.self().number;
      for (std::uint32_t child = 1; child <= children; ++child) {
        if (descends(lineage, mix(parent, child), forgotten)) return of_child(parent, child);
      }
    }
  }
  execution_.refuse(
      "Plait cannot tell which request a thread belongs to, since three of its ancestors in a row have "
      "ended.");
}

void* Contexts::of_child(std::uint64_t parent, std::uint32_t child) const {
  for (const Change& change : changes_ | std::views::reverse) {
    if (change.lineage == parent && change.children < child) return change.request;
  }
  return at_birth(parent);
}

}  // namespace plait::marks
