#include "strategies/step_order.hpp"

#include <algorithm>

namespace plait {
namespace {

bool uses_object(Access access) { return access != Access::wake && access != Access::quiescence; }
bool only_reads(Access access) { return access == Access::read || access == Access::await; }

void join(std::span<StepOrder::Step> into, std::span<const StepOrder::Step> from) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i] = std::max(into[i], from[i]);
}

}  // namespace

bool commute(std::span<const Touch> one, std::span<const Touch> other) {
  const auto is_global = [](const Touch& touch) { return touch.access == Access::everything; };
  if (std::ranges::any_of(one, is_global) || std::ranges::any_of(other, is_global)) return false;
  for (const Touch& mine : one) {
    for (const Touch& theirs : other) {
      if (mine.object != theirs.object || !uses_object(mine.access) || !uses_object(theirs.access)) continue;
      if (!only_reads(mine.access) || !only_reads(theirs.access)) return false;
    }
  }
  return true;
}

void StepOrder::clear(std::uint32_t threads) {
  width_ = threads;
  ++generation_;
  threads_of_.assign(1, ThreadId::first);
  clocks_.assign(width_, 0);
  thread_clocks_.assign(std::size_t{width_} * width_, 0);
  floor_.assign(width_, 0);
  last_global_ = 0;
}

StepOrder::Uses& StepOrder::uses_of(std::uintptr_t object) {
  Uses& uses = uses_[object];
  if (std::exchange(uses.generation, generation_) != generation_) {
    uses.write = uses.open_write = 0;
    uses.held = false;
    uses.reads.clear();
  }
  return uses;
}

void StepOrder::begin_step(ThreadId thread) {
  threads_of_.push_back(thread);
  clocks_.resize(threads_of_.size() * width_);
  std::ranges::copy(clock_of(thread), clock_of(last()).data());
  join(clock_of(last()), floor_);
  clock_of(last())[index(thread)] = last();
  races_.clear();
}

void StepOrder::follow(Step earlier) { join(clock_of(last()), clock_of(earlier)); }

void StepOrder::race_with(Step earlier) {
  if (clock_of(last())[index(threads_of_[earlier])] >= earlier) return;
  races_.push_back(earlier);
  follow(earlier);
}

void StepOrder::use(Uses& uses, Access access) {
  if (access == Access::await) {
    follow(uses.write);
    return;
  }
  if (access == Access::read) {
    race_with(uses.write);
    if (uses.reads.empty() || uses.reads.back() != last()) uses.reads.push_back(last());
    return;
  }
  if (access == Access::acquire) {
    // It could not have come before the release, but it could have come before the other acquisition.
    race_with(uses.open_write);
    follow(uses.write);
  }
  // The latest first: those before it may then turn out to be ordered already.
  for (; !uses.reads.empty(); uses.reads.pop_back()) race_with(uses.reads.back());
  race_with(uses.write);
  uses.write = last();
  if (!uses.held) uses.open_write = last();
  if (access != Access::write) uses.held = access == Access::acquire;
}

const std::vector<StepOrder::Step>& StepOrder::add(ThreadId thread, std::span<const Touch> footprint) {
  begin_step(thread);
  bool global = false;
  for (const Touch& touch : footprint) {
    global |= touch.access == Access::everything;
    if (uses_object(touch.access) && touch.access != Access::everything)
      use(uses_of(touch.object), touch.access);
  }
  race_with(last_global_);
  if (global) {
    for (Step earlier = last() - 1; earlier > last_global_; --earlier) race_with(earlier);
    last_global_ = last();
  }
  std::ranges::copy(clock_of(last()), clock_of(thread).data());
  for (const Touch& touch : footprint) {
    if (touch.access == Access::wake)
      join(clock_of(ThreadId{static_cast<std::uint32_t>(touch.object)}), clock_of(last()));
    if (touch.access != Access::quiescence) continue;
    for (std::uint32_t i = 0; i < width_; ++i) join(floor_, clock_of(ThreadId{i}));
  }
  return races_;
}

const std::vector<StepOrder::Step>& StepOrder::suppose_lock(ThreadId thread, std::uintptr_t lock) {
  begin_step(thread);
  if (const Uses& uses = uses_of(lock); uses.held) race_with(uses.open_write);
  return races_;
}

const std::vector<ThreadId>& StepOrder::starters(Step earlier) {
  const std::uint32_t delayed = index(threads_of_[earlier]);
  firsts_.assign(width_, 0);
  present_.clear();
  starters_.clear();
  for (Step step = earlier + 1; step <= last(); ++step) {
    const ThreadId thread = threads_of_[step];
    const std::span<const Step> clock = clock_of(step);
    if (firsts_[index(thread)] != 0 || (step != last() && clock[delayed] >= earlier)) continue;
    const auto comes_before = [&](ThreadId other) { return clock[index(other)] >= firsts_[index(other)]; };
    if (std::ranges::none_of(present_, comes_before)) starters_.push_back(thread);
    firsts_[index(thread)] = step;
    present_.push_back(thread);
  }
  return starters_;
}

}  // namespace plait
