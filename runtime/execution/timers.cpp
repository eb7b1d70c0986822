#include "execution/timers.hpp"

#include <algorithm>

namespace plait {
namespace {

constexpr Time kPollDuration = 1000;
// Polling has to go on this long before it speeds time up, and then gains a factor of e in as many rounds.
constexpr Time kPatientPolls = 8192;
// About 146 years: far enough, and sums of two such times do not overflow.
constexpr Time kEndOfTime = kNever / 2;

}  // namespace

Timers::Timers(Scene& scene, std::uint64_t time_skip)
    : scene_(scene), skip_left_(static_cast<Time>(std::min<std::uint64_t>(time_skip, kEndOfTime))) {}

void Timers::add(Thread& thread) {
  waiting_.insert(std::ranges::upper_bound(waiting_, thread.deadline, {}, &Thread::deadline), &thread);
  if (thread.deadline - now_ <= skip_left_) {
    ++runnable_;
    scene_.runnable.add(thread.id);
    if (thread.deadline <= now_) {
      ++due_;
    } else {
      scene_.early.add(thread.id);
    }
  }
}

void Timers::remove(Thread& thread) {
  const auto first = std::ranges::lower_bound(waiting_, thread.deadline, {}, &Thread::deadline);
  const auto place = std::find(first, waiting_.end(), &thread);
  const auto position = static_cast<std::size_t>(place - waiting_.begin());
  if (position < due_) --due_;
  if (position < runnable_) --runnable_;
  waiting_.erase(place);
  scene_.early.remove(thread.id);
  thread.deadline = kNever;
}

void Timers::pass(Time duration) {
  now_ += std::min(duration, kEndOfTime - now_);
  update();
}

void Timers::poll() {
  const Time duration = std::max(kPollDuration, polled_ / kPatientPolls);
  polled_ = std::min(polled_ + duration, kEndOfTime);
  const std::size_t due_before = due_;
  pass(duration);
  if (due_ != due_before) calm();
}

void Timers::skip_to(Time time) {
  skip_left_ -= time - now_;
  now_ = time;
  calm();
  update();
}

void Timers::idle() {
  now_ = std::max(now_, waiting_.front()->deadline);
  calm();
  update();
}

void Timers::update() {
  for (; runnable_ < waiting_.size() && waiting_[runnable_]->deadline - now_ <= skip_left_; ++runnable_) {
    scene_.runnable.add(waiting_[runnable_]->id);
    scene_.early.add(waiting_[runnable_]->id);
  }
  for (; due_ < runnable_ && waiting_[due_]->deadline <= now_; ++due_)
    scene_.early.remove(waiting_[due_]->id);
}

}  // namespace plait
