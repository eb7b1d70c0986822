#include "traffic/marks/live/replayer.hpp"

#include "support/error.hpp"
#include "traffic/marks/results.hpp"
#include "traffic/wire/live/session.hpp"

namespace plait::marks {
namespace {

// What an entry's mark keeps. A call's keeps what ReplayedRequest says.
enum ReplayerSlot : std::uint8_t { kOuter, kRequest, kPlaying };

// Each entry that is tried is read from the file, so only the first few misses get a wide search for their
// nearest.
constexpr std::size_t kNarrowWindow = 4;
constexpr std::size_t kWideWindow = 1000;
constexpr std::size_t kWidelySearchedMisses = 20;

struct Playing {
  ReplayedRequest* request;
  Playing* outer;
  std::string arguments;
  std::string report;
  bool was_entered = false;
  bool threw = false;
  bool has_ended = false;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Playing* playing = nullptr;
constinit std::atomic<Replayer*> made = nullptr;

}  // namespace

Replayer& Replayer::instance() {
  static Replayer& only = *(made = new Replayer);
  return only;
}

Replayer::Replayer()
    : catalog_(live::session().file,
               [this](const Recorded& entry) { uri_of_entry_.push_back(&*uris_.insert(entry.uri).first); }),
      progress_(catalog_.size()) {
  const std::string& rules = live::session().rules;
  rules_ = std::make_shared<recording::RuleSet>(recording::RuleSet::read(rules));
  pthread_atfork([] { instance().open_.mutex().lock(); }, [] { instance().open_.mutex().unlock(); },
                 [] {
                   instance().open_.mutex().unlock();
                   instance().open_.drain([](ReplayedRequest& /*left to the parent*/) {});
                 });
}

void Replayer::exit() {
  if (Replayer* replayer = made) replayer->open_.drain([](ReplayedRequest& request) { request.settle(); });
}

void Replayer::add_rules(const recording::RuleSet& more) {
  const std::lock_guard lock(mutex_);
  const auto all = std::make_shared<recording::RuleSet>(*rules_);
  all->merge(more);
  rules_ = all;
  index_.reset();
}

ReplayedRequest::Cast Replayer::cast() {
  const std::lock_guard lock(mutex_);
  return {reporter_, open_, rules_};
}

ReplayedRequest& Replayer::request_of_thread() {
  if (Request* request = standing.request()) return static_cast<ReplayedRequest&>(*request);
  const std::lock_guard lock(mutex_);
  if (outside_ == nullptr)
    outside_ = new ReplayedRequest({reporter_, open_, rules_}, results::kNoEntry, std::nullopt,
                                   catalog_.calls_outside());
  return *outside_;
}

ReplayedRequest* Replayer::make_request(std::size_t number, bool played) {
  reporter_.began(static_cast<std::int64_t>(number), played);
  return new ReplayedRequest(cast(), static_cast<std::int64_t>(number), catalog_.entry(number),
                             catalog_.calls_of(number));
}

Question Replayer::question_of(const Recorded& entry) const {
  return Question::through_rules(Lens(*rules_), entry.uri, entry.arguments).through_hooks();
}

void Replayer::index_entries() {
  hooks_indexed_ = hooks().comparing();
  index_.emplace();
  for (std::size_t number = 0; number < catalog_.size(); ++number)
    index_->add(question_of(catalog_.entry(number)));
  index_->seal();
  std::ranges::fill(progress_->skipped, 0);
}

ReplayedRequest* Replayer::match_entry(const api::Mark& mark, Text arguments) {
  std::unique_lock lock(mutex_);
  if (!index_ || hooks_indexed_ != hooks().comparing()) index_entries();
  const Question asked =
      Question::through_rules(Lens(*rules_), view(mark.uri), value_of(arguments)).through_hooks();
  const auto fetch = [&](std::uint32_t number) { return question_of(catalog_.entry(number)); };
  std::optional<std::uint32_t> found = index_->find_by_key(*progress_, asked.key());
  if (!found)
    found = Index::search(*progress_, asked, index_->has_wildcards() ? kWideWindow : kNarrowWindow, fetch);
  if (found) {
    progress_->use(*found);
    lock.unlock();
    return make_request(*found, false);
  }
  std::optional<Neighbour> neighbour;
  const std::size_t window = misses_++ < kWidelySearchedMisses ? kWideWindow : kNarrowWindow;
  if (const auto nearest = index_->nearest(*progress_, asked, window, fetch))
    neighbour = {catalog_.entry(*nearest), fetch(*nearest)};
  reporter_.found(results::kNoEntry, explain_miss(true, asked, view(mark.signature), neighbour));
  auto* unknown = new ReplayedRequest({reporter_, open_, rules_}, results::kNoEntry, std::nullopt, {});
  unknown->fall_silent();
  return unknown;
}

bool Replayer::open(api::Mark& mark) {
  mark.kept[kOuter] = standing.word();
  return mark.role != api::Role::entry || !standing.has(Standing::kInside);
}

void Replayer::begin(api::Mark& mark, Text arguments) {
  if (mark.role != api::Role::entry) return request_of_thread().answer(mark, arguments);
  ReplayedRequest* request = nullptr;
  if (playing != nullptr && !playing->was_entered && playing->request->entry().uri == view(mark.uri)) {
    playing->was_entered = true;
    mark.kept[kPlaying] = playing;
    request = playing->request;
    request->hold();
  } else {
    request = match_entry(mark, arguments);
  }
  mark.kept[kRequest] = request;
  request->check_types(view(mark.signature));
  standing = Standing(static_cast<Request*>(request)).with(Standing::kInside);
}

void Replayer::end(api::Mark& mark, bool threw, Text tape) {
  auto& request = *static_cast<ReplayedRequest*>(mark.kept[kRequest]);
  auto* played = static_cast<Playing*>(mark.kept[kPlaying]);
  if (played != nullptr) played->threw = threw;
  request.end(threw, tape, request.holders() > (played != nullptr ? 2 : 1));
}

void Replayer::reject(api::Mark& mark, Text why) { request_of_thread().reject(mark, why); }

void Replayer::close(api::Mark& mark) {
  standing = Standing(mark.kept[kOuter]);
  if (mark.role != api::Role::entry) {
    delete static_cast<std::string*>(mark.kept[ReplayedRequest::kMessage]);
  } else if (auto* request = static_cast<ReplayedRequest*>(mark.kept[kRequest])) {
    request->release();
  }
}

Text Replayer::uri_of_entry(std::size_t number) const {
  if (number >= catalog_.size()) throw Error(describe_missing_entry(number, catalog_.size()));
  return *uri_of_entry_[number];
}

void Replayer::open_play(api::Play& play) {
  playing = new Playing{make_request(play.number, true), playing};
  play.kept = playing;
  const Recorded& entry = playing->request->entry();
  if (const std::optional<Finding> misfit = check_handler(entry, play)) {
    playing->was_entered = true;
    return playing->request->give_up(*misfit);
  }
  play.arguments = playing->arguments = tape_of(entry.arguments, entry.order);
}

void Replayer::end_play(api::Play& play) {
  auto& own = *static_cast<Playing*>(play.kept);
  if (std::exchange(own.has_ended, true)) return;
  if (!own.was_entered) own.request->give_up(explain_unentered(own.request->entry()));
  play.report = own.report = own.request->report();
  play.excused = own.threw;
}

void Replayer::close_play(api::Play& play) {
  const std::unique_ptr<Playing> own(static_cast<Playing*>(play.kept));
  playing = own->outer;
  own->request->release();
}

}  // namespace plait::marks
