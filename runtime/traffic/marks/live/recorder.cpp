#include "traffic/marks/live/recorder.hpp"

#include <fmt/core.h>
#include <sys/random.h>

#include <cmath>

#include "support/error.hpp"
#include "traffic/marks/recorded.hpp"
#include "traffic/wire/live/session.hpp"

namespace plait::marks {
namespace {

// What a mark keeps: the thread's earlier standing, and one of the following.
enum RecorderSlot : std::uint8_t { kEarlier, kTranscript, kCall };

// Or an entry inside another, which is not recorded. But its secrets may turn up in the request's calls.
struct CallInProgress {
  Transcript* transcript;
  bool owns_transcript;
  Draft draft;
  std::optional<live::InsideMarkedCall> inside;

  ~CallInProgress() {
    if (owns_transcript) transcript->release();
  }
};

[[gnu::tls_model("initial-exec")]] constinit thread_local std::optional<Random> dice;

bool open_inner_entry(api::Mark& mark, Standing outer) {
  auto* transcript = static_cast<Transcript*>(outer.request());
  if (transcript == nullptr || !transcript->redacts(view(mark.uri))) return false;
  mark.kept[kCall] = new CallInProgress{transcript, false};
  return true;
}

std::uint64_t entropy() {
  const live::Unobserved unobserved;
  std::uint64_t word = 0;
  return getrandom(&word, sizeof word, 0) < 0 ? getpid() : word;
}

// Processes that share a file count on from far apart. Every reader of JSON keeps 52 bits exactly.
std::int64_t first_id() { return static_cast<std::int64_t>(entropy() >> 12); }

}  // namespace

Recorder& Recorder::instance() {
  static Recorder& only = *new Recorder;
  return only;
}

Recorder::Recorder() : rules_(std::make_shared<recording::RuleSet>()), last_id_(first_id()) {
  pthread_atfork([] { instance().open_.mutex().lock(); }, [] { instance().open_.mutex().unlock(); },
                 [] { instance().after_fork(); });
}

void Recorder::after_fork() {
  last_id_ = first_id();
  dice.reset();
  open_.mutex().unlock();
  open_.drain([](Transcript& transcript) { transcript.leave_to_parent(); });
}

std::shared_ptr<Destination> Recorder::start(const std::string& path, recording::Writer::Mode mode,
                                             double sample) {
  if (std::isnan(sample) || sample < 0 || sample > 1)
    throw Error(fmt::format("the share to sample must be from 0 to 1, not {}", sample));
  const std::lock_guard lock(open_.mutex());
  if (destination_ != nullptr) throw Error("another recording is under way");
  destination_ = std::make_shared<Destination>(path, mode, sample);
  sample_ = sample;
  wants_outside_calls_ = true;
  return destination_;
}

void Recorder::stop() {
  std::unique_lock lock(open_.mutex());
  const std::shared_ptr<Destination> destination = std::exchange(destination_, nullptr);
  lock.unlock();
  open_.drain([](Transcript& transcript) { transcript.discard(); });
  if (destination != nullptr) destination->finish();
}

void Recorder::add_rules(const recording::RuleSet& more) {
  const std::lock_guard lock(open_.mutex());
  const auto all = std::make_shared<recording::RuleSet>(*rules_);
  all->merge(more);
  rules_ = all;
}

void Recorder::exit() {
  open_.drain([](Transcript& transcript) { transcript.close(); });
  stop();
}

bool Recorder::is_sampled(Text uri) const {
  const double usual = sample_.load(std::memory_order_relaxed);
  // The command records a run to replay it as a whole.
  const bool may_choose = hooks().has(api::Purpose::sample) && live::session().mode == live::Mode::off;
  const double rate = may_choose ? hooks().sample(uri, usual) : usual;
  if (rate >= 1) return true;
  if (!dice) dice.emplace(entropy());
  return static_cast<double>(dice->next() >> 11) * 0x1p-53 < rate;
}

Transcript* Recorder::make_transcript(bool of_entry) {
  const std::lock_guard lock(open_.mutex());
  if (destination_ == nullptr || destination_->has_failed()) return nullptr;
  auto* transcript = new Transcript(destination_, rules_, of_entry ? ++last_id_ : kOutside);
  if (of_entry) open_.add(*transcript, lock);
  return transcript;
}

bool Recorder::open(api::Mark& mark) {
  const Standing earlier = standing;
  const Standing muted = Standing().with(Standing::kInside | Standing::kMuted);
  mark.kept[kEarlier] = earlier.word();
  if (mark.role == api::Role::entry) {
    if (earlier.has(Standing::kInside)) return open_inner_entry(mark, earlier);
    const bool sampled = is_sampled(mark.uri);
    if (!sampled && wants_outside_calls_.load(std::memory_order_relaxed)) wants_outside_calls_ = false;
    Transcript* transcript = sampled ? make_transcript(true) : nullptr;
    mark.kept[kTranscript] = transcript;
    standing =
        transcript != nullptr ? Standing(static_cast<Request*>(transcript)).with(Standing::kInside) : muted;
    return transcript != nullptr;
  }
  standing = muted;
  if (earlier.has(Standing::kMuted)) return false;
  auto* transcript = static_cast<Transcript*>(earlier.request());
  const bool is_outside = transcript == nullptr;
  if (is_outside && wants_outside_calls_.load(std::memory_order_relaxed)) transcript = make_transcript(false);
  if (transcript == nullptr) return false;
  auto* call = new CallInProgress{transcript, is_outside};
  call->inside.emplace();
  mark.kept[kCall] = call;
  return true;
}

void Recorder::begin(api::Mark& mark, Text arguments) {
  if (auto* entry = static_cast<Transcript*>(mark.kept[kTranscript]))
    return entry->begin_entry(mark, arguments);
  auto& call = *static_cast<CallInProgress*>(mark.kept[kCall]);
  const bool aside = !call.owns_transcript && !Standing(mark.kept[kEarlier]).has(Standing::kInside);
  call.draft.begin(mark, call.transcript->id(), aside, arguments);
  if (mark.role == api::Role::entry) call.transcript->learn_secrets(view(mark.uri), call.draft);
}

void Recorder::end(api::Mark& mark, bool threw, Text tape) {
  if (auto* entry = static_cast<Transcript*>(mark.kept[kTranscript])) return entry->end_entry(threw, tape);
  auto& call = *static_cast<CallInProgress*>(mark.kept[kCall]);
  if (!call.draft.has_begun()) return;
  call.draft.end(threw, tape);
  if (mark.role == api::Role::entry) return call.transcript->learn_secrets(view(mark.uri), call.draft);
  call.transcript->add_call(view(mark.uri), call.draft);
}

void Recorder::close(api::Mark& mark) {
  delete static_cast<CallInProgress*>(std::exchange(mark.kept[kCall], nullptr));
  standing = Standing(mark.kept[kEarlier]);
  auto* entry = static_cast<Transcript*>(mark.kept[kTranscript]);
  if (entry == nullptr) return;
  open_.remove(*entry);
  entry->close();
  entry->release();
}

void Recorder::give_up(api::Mark& mark, const char* why) {
  if (auto* call = static_cast<CallInProgress*>(mark.kept[kCall])) call->draft = {};
  if (!has_dropped_.exchange(true))
    report_problem(fmt::format("A mark was left out of the recording: {}.", why));
}

}  // namespace plait::marks
