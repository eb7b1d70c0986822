#include "execution/timers.hpp"

#include <algorithm>
#include <utility>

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
  ++waiting_;
  place(thread);
}

void Timers::place(Thread& thread) {
  if (thread.deadline - now_ > skip_left_) {
    distant_.push(thread, waiting_);
    return;
  }
  scene_.runnable.add(thread.member);
  if (thread.deadline <= now_) return;
  scene_.early.add(thread.member);
  early_.push(thread, waiting_);
}

void Timers::remove(Thread& thread) {
  --waiting_;
  scene_.early.remove(thread.member);
  thread.deadline = kNever;
}

void Timers::pass(Time duration) {
  now_ += std::min(duration, kEndOfTime - now_);
  update();
}

void Timers::poll() {
  const Time duration = std::max(kPollDuration, polled_ / kPatientPolls);
  polled_ = std::min(polled_ + duration, kEndOfTime);
  const Time next = first_deadline();
  pass(duration);
  if (next <= now_) calm();
}

void Timers::skip_to(Time time) {
  skip_left_ -= time - now_;
  waited_ += time - std::exchange(now_, time);
  calm();
  update();
}

void Timers::idle() {
  if (const Time next = first_deadline(); next != kNever) waited_ += next - std::exchange(now_, next);
  calm();
  update();
}

Time Timers::first_deadline() { return std::min(early_.first_deadline(), distant_.first_deadline()); }

void Timers::update() {
  while (Thread* thread = distant_.pop_by(now_ + std::min(skip_left_, kNever - now_))) place(*thread);
  while (Thread* thread = early_.pop_by(now_)) scene_.early.remove(thread->member);
}

}  // namespace plait
