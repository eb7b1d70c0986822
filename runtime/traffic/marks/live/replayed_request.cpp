#include "traffic/marks/live/replayed_request.hpp"

#include <algorithm>

#include "traffic/wire/live/session.hpp"

namespace plait::marks {
namespace {

constexpr std::size_t kLongestReport = 4000;

}  // namespace

void abandon_replay(const char* why) {
  live::report_error(why);
  _exit(2);
}

ReplayedRequest::ReplayedRequest(Cast cast, std::int64_t number, std::optional<Recorded> entry,
                                 std::vector<Recorded> calls)
    : cast_(std::move(cast)),
      number_(number),
      entry_(std::move(entry)),
      script_(Lens(*cast_.rules), std::move(calls)),
      trail_(entry_ && cast_.reporter.wants_paths() ? std::make_unique<Trail>() : nullptr),
      progress_(script_.size()) {
  if (entry_) cast_.open.add(*this);
}

ReplayedRequest::~ReplayedRequest() {
  try {
    if (cast_.open.remove(*this)) settle();
  } catch (const std::exception& error) {
    abandon_replay(error.what());
  }
}

void ReplayedRequest::check_types(std::string_view signature) {
  const std::lock_guard lock(mutex_);
  if (entry_ && entry_->signature != signature) add_locked(explain_types(*entry_, signature));
}

void ReplayedRequest::give_up(const Finding& finding) {
  const std::lock_guard lock(mutex_);
  add_locked(finding);
  has_ended_ = was_cut_short_ = true;
  settle_locked();
}

void ReplayedRequest::add_locked(const Finding& finding) {
  if (is_silent_) return;
  cast_.reporter.found(number_, finding);
  if (report_.size() < kLongestReport) report_ += indented(finding.text, 2);
}

std::string ReplayedRequest::report() {
  const std::lock_guard lock(mutex_);
  return report_.empty() ? "" : describe_entry(number_, *entry_) + "\n" + report_;
}

void ReplayedRequest::answer(api::Mark& mark, Text arguments) {
  const Question asked =
      Question::through_rules(Lens(*cast_.rules), view(mark.uri), value_of(arguments)).through_hooks();
  const std::lock_guard lock(mutex_);
  std::optional<std::uint32_t> found = script_.find(*progress_, asked);
  const std::optional<std::uint32_t> meant = found ? found : script_.nearest(*progress_, asked);
  const bool is_accounted_for = meant && script_[*meant].question.has_uri_of(asked);
  if (is_accounted_for && !entry_) cast_.reporter.made_outside(*meant);
  // To see the rest of the entry's path, a call that only has other arguments gets the answer of its nearest.
  const bool can_go_on = is_accounted_for && trail_ != nullptr && progress_->used[*meant] == 0 &&
                         script_[*meant].recorded.signature == view(mark.signature);
  if (!found && can_go_on) {
    add_locked(script_.explain_miss(meant, asked, mark));
    found = meant;
  }
  if (trail_ != nullptr) {
    const bool throws = found && script_[*found].recorded.ending == Recorded::Ending::threw;
    sequence_.add(asked.uri, throws, !standing.has(Standing::kInside));
  }
  if (!found) {
    if (is_accounted_for) missed_.push_back(*meant);
    return miss(mark, script_.explain_miss(meant, asked, mark));
  }
  progress_->use(*found);
  const Recorded& recorded = script_[*found].recorded;
  if (recorded.signature != view(mark.signature))
    return miss(mark, explain_types(recorded, view(mark.signature)));
  if (entry_ && !recorded.aside && standing.has(Standing::kInside)) check_order(*found);
  mark.kept[kAnswer] = const_cast<Recorded*>(&recorded);
  script_.answer(*found, mark);
}

// One change of order is enough to tell of.
void ReplayedRequest::check_order(std::uint32_t number) {
  const Script::Call& call = script_[number];
  const std::string& uri = call.recorded.uri;
  const bool is_free =
      cast_.rules->may_free(uri) &&
      cast_.rules->is_independent(uri, describe_call(call.question.uri, call.question.arguments));
  if (has_swapped_ || is_free) return;
  has_swapped_ = latest_ > number;
  if (has_swapped_) {
    add_locked(explain_swap(script_[latest_].question.through_hooks(), call.question.through_hooks()));
  }
  latest_ = number;
}

void ReplayedRequest::reject(api::Mark& mark, Text why) {
  const std::lock_guard lock(mutex_);
  miss(mark, explain_rejection(*static_cast<const Recorded*>(mark.kept[kAnswer]), view(why)));
}

void ReplayedRequest::miss(api::Mark& mark, const Finding& finding) {
  add_locked(finding);
  if (trail_ != nullptr) trail_->cut();
  mark.action = api::Action::misses;
  auto* message = new std::string(finding.text);
  mark.kept[kMessage] = message;
  mark.reply = *message;
}

void ReplayedRequest::end(bool threw, Text tape, bool has_helpers) {
  if (!entry_) return;
  Json outcome = value_of(tape);
  const std::lock_guard lock(mutex_);
  sequence_.end(threw);
  // All that follows from a miss would only hide it.
  was_cut_short_ = threw && outcome["type"] == "plait::traffic::Unrecorded" && !report_.empty();
  if (!was_cut_short_) {
    add_unmade(false);
    if (const auto finding = compare_outcome(Lens(*cast_.rules), *entry_, threw, std::move(outcome)))
      add_locked(*finding);
  }
  has_ended_ = true;
  if (has_helpers) {
    cast_.reporter.ended(number_, sequence_.steps(), trail_.get());
  } else {
    settle_locked();
  }
}

void ReplayedRequest::add_unmade(bool aside) {
  std::vector<std::uint8_t> told(progress_->used.begin(), progress_->used.end());
  for (const std::uint32_t number : missed_) told[number] = 1;
  for (const Finding& finding : script_.unmade({told}, aside)) add_locked(finding);
}

void ReplayedRequest::settle() {
  const std::lock_guard lock(mutex_);
  settle_locked();
}

void ReplayedRequest::settle_locked() {
  if (std::exchange(is_settled_, true)) return;
  // An entry that exits the program did so in the recording too, or the command will say that it has not
  // ended.
  if (!has_ended_ && entry_->ending != Recorded::Ending::unfinished) return;
  if (!has_ended_) add_unmade(false);
  if (!was_cut_short_) add_unmade(true);
  cast_.reporter.ended(number_, sequence_.steps(), trail_.get());
}

}  // namespace plait::marks
