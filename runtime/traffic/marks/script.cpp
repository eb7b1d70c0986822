#include "traffic/marks/script.hpp"

#include <map>
#include <ranges>

namespace plait::marks {
namespace {

// How many calls a miss is compared with, and how many unmade ones are reported.
constexpr std::size_t kWindow = 256;
constexpr std::size_t kMostUnmade = 20;

}  // namespace

Script::Script(const Lens& lens, std::vector<Recorded> marks) {
  calls_.reserve(marks.size());
  for (Recorded& mark : marks) {
    Question question = Question::through_rules(lens, mark.uri, mark.arguments);
    index_.add(question);
    std::string reply = tape_of(mark.is_entry ? mark.arguments : mark.outcome, mark.order);
    calls_.push_back({std::move(mark), std::move(question), std::move(reply)});
  }
  index_.seal();
  if (!index_.has_wildcards()) return;
  std::map<std::uint64_t, std::vector<Call*>> twins;
  for (Call& call : calls_) {
    if (call.question.has_wildcards()) twins[call.question.key()].push_back(&call);
  }
  for (const std::vector<Call*>& alike : twins | std::views::values) {
    const auto outcome_of = [](const Call* call) -> const Json& { return call->recorded.outcome; };
    if (std::ranges::adjacent_find(alike, std::not_equal_to(), outcome_of) == alike.end()) continue;
    for (Call* call : alike) call->is_ambiguous = true;
  }
}

std::optional<std::uint32_t> Script::find(Progress& progress, const Question& asked) const {
  if (hooks().comparing() == 0) {
    if (const auto found = index_.find_by_key(progress, asked.key())) return found;
  }
  return Index::search(
      progress, asked, goes_by_keys() ? kWindow : Index::kEverywhere, [&](std::uint32_t number) {
        const Question& recorded = calls_[number].question;
        return recorded.has_uri_of(asked) ? std::optional(recorded.through_hooks()) : std::nullopt;
      });
}

std::optional<std::uint32_t> Script::nearest(const Progress& progress, const Question& asked) const {
  return index_.nearest(progress, asked, kWindow,
                        [&](std::uint32_t number) { return calls_[number].question.through_hooks(); });
}

Finding Script::explain_miss(std::optional<std::uint32_t> nearest, const Question& asked,
                             const api::Mark& mark) const {
  std::optional<Neighbour> neighbour;
  if (nearest) neighbour = {calls_[*nearest].recorded, calls_[*nearest].question.through_hooks()};
  return marks::explain_miss(mark.role == api::Role::entry, asked, view(mark.signature), neighbour);
}

std::vector<Finding> Script::unmade(const Progress& progress, bool aside) const {
  std::vector<Finding> findings;
  for (std::size_t number = 0; number < size() && findings.size() < kMostUnmade; ++number) {
    const Call& call = calls_[number];
    if (progress.used[number] == 0 && call.recorded.aside == aside)
      findings.push_back(explain_unmade(call.recorded, call.question.through_hooks()));
  }
  return findings;
}

void Script::answer(std::uint32_t number, api::Mark& mark) const {
  mark.action =
      calls_[number].recorded.ending == Recorded::Ending::threw ? api::Action::throws : api::Action::returns;
  mark.reply = calls_[number].reply;
}

}  // namespace plait::marks
