#include "traffic/marks/explored/replay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "traffic/recording/comparison.hpp"
#include "traffic/traffic.hpp"

namespace plait {
namespace {

using marks::Question;
using marks::Recorded;
using marks::Script;
using marks::view;
namespace api = marks::api;

// What a mark keeps: an entry's the first two, and a call's the last.
constexpr int kEarlier = 0;
constexpr int kRequest = 1;
constexpr int kAnswer = 2;

enum Fault : std::uint8_t { kNone, kFailure, kTimeout, kShortRead };

// It tells apart the requests that a thread begins, whatever the schedule.
[[gnu::tls_model("initial-exec")]] constinit thread_local std::uint64_t requests_begun = 0;

std::uint64_t hash_of(Text text) { return hash_bytes(text.data, text.size); }

// An object for the reduction, which no address can be.
std::uintptr_t cell(std::uint64_t request, std::uint64_t part) {
  return mix(request, part) | std::uint64_t{1} << 63;
}

std::size_t length_of(const Recorded& call) {
  if (call.ending != Recorded::Ending::returned) return 0;
  return call.outcome.is_string() ? call.outcome.get_ref<const std::string&>().size() : call.outcome.size();
}

Text keep(const std::string& text) {
  Text kept;
  kept.data = static_cast<const char*>(std::memcpy(scratch::allocate(text.size()), text.data(), text.size()));
  kept.size = text.size();
  return kept;
}

}  // namespace

struct MarkReplay::Request {
  const Script& script;
  std::uint64_t identity;
  std::size_t number;  // of its entry
  marks::Progress progress;
  scratch::Vector<Remainder> remainders;
  const Thread* inside = nullptr;  // the thread that is running its entry
  bool was_struck = false;         // by a fault
  Playing* playing = nullptr;
};

struct MarkReplay::Playing {
  std::size_t number;
  Playing* outer;
  bool was_entered = false;
  bool excused = false;
  Text report;
};

MarkReplay* MarkReplay::of(Execution& execution) {
  MarkReplay*& replay = execution.attachments.marks;
  if (replay == nullptr && Traffic::current() != nullptr)
    replay = &scratch::make<MarkReplay>(execution, Traffic::current()->marks());
  return replay;
}

bool MarkReplay::is_inside_entry() {
  const auto* request = static_cast<const Request*>(execution_.self().request);
  return request != nullptr && request->inside == &execution_.self();
}

MarkReplay::Request& MarkReplay::make_request(const Script& script, std::size_t number) {
  const marks::Progress progress{{scratch::make_array<std::uint8_t>(script.size()), script.size()},
                                 {scratch::make_array<std::uint32_t>(script.size()), script.size()}};
  return scratch::make<Request>(Request{script, 0, number, progress});
}

MarkReplay::Request& MarkReplay::request_of_thread() {
  if (void* request = execution_.self().request) return *static_cast<Request*>(request);
  if (outside_ == nullptr) {
    outside_ = &make_request(marks_.calls_with(marks::kOutside), 0);
    outside_->identity = 1;
  }
  return *outside_;
}

// Two steps that could want the same answer do not commute. All others do, since the answers are fixed.
std::uint32_t MarkReplay::find(Request& request, const api::Mark& mark, Text arguments) {
  constexpr std::uint64_t kWork = 20;
  execution_.charge(kWork + (arguments.size / 16));
  std::string miss;
  {
    const Question asked =
        Question::through_rules(marks_.lens(), view(mark.uri), marks::value_of(arguments)).through_hooks();
    execution_.touch(cell(request.identity, request.script.goes_by_keys() ? asked.key() : 0), Access::write);
    if (const std::optional<std::uint32_t> found = request.script.find(request.progress, asked)) {
      // Within an entry, the order of calls tells them apart.
      if (request.script[*found].is_ambiguous && (&request == outside_ || &request == unplayed_))
        weigh_secret(asked, mix(hash_of(mark.uri), hash_of(arguments)));
      return *found;
    }
    const std::optional<std::uint32_t> nearest = request.script.nearest(request.progress, asked);
    miss = request.script.explain_miss(nearest, asked, mark).text;
    if (&request != outside_ && &request != unplayed_)
      miss =
          fmt::format("In {}:\n{}", describe_entry(request.number, entries()[request.number].recorded), miss);
  }
  execution_.leave_recording(std::move(miss));
}

// Marks that look alike may have had different secrets. That is in doubt until a second one comes with the
// same.
void MarkReplay::weigh_secret(const Question& asked, std::uint64_t whole) {
  constexpr std::string_view kDoubt = "With their secrets taken out, several recorded marks look like ";
  if (execution_.live_threads() == 1) return;
  const auto known = std::ranges::find(lookalikes_, asked.key(), &Lookalike::key);
  if (known == lookalikes_.end()) {
    lookalikes_.push_back({asked.key(), whole});
  } else {
    known->has_others |= known->first != whole;
    known->is_settled = !known->has_others;
  }
  std::string& doubt = execution_.outcome().doubt;
  if (std::ranges::all_of(lookalikes_, &Lookalike::is_settled)) {
    if (doubt.starts_with(kDoubt)) doubt.clear();
  } else if (doubt.empty()) {
    doubt = fmt::format("{}{}, so a thread may have got another's result.", kDoubt,
                        marks::describe_call(asked.uri, asked.arguments));
  }
}

void MarkReplay::use(Request& request, std::uint32_t number) {
  request.progress.use(number);
  marks_.note_answer(mix(request.identity, number));
}

void MarkReplay::check_types(const Recorded& recorded, const api::Mark& mark) {
  if (recorded.signature != view(mark.signature))
    execution_.refuse(explain_types(recorded, view(mark.signature)).text);
}

void MarkReplay::tell(const api::Mark& mark, Text arguments, const Recorded* answer) {
  Event* event = execution_.record(Op::io);
  if (event == nullptr) return;
  marks::Json shown = marks::value_of(arguments);
  std::vector<std::string> secrets;
  marks_.lens().redact(view(mark.uri), "arguments", shown, secrets);
  event->text = marks::describe_call(view(mark.uri), shown);
  if (answer == nullptr) return;
  const bool threw = answer->ending == Recorded::Ending::threw;
  if (threw || !answer->signature.ends_with("->void"))
    event->text += ", which " + marks::describe_outcome(threw, answer->outcome);
}

void MarkReplay::begin_entry(api::Mark& mark, Text arguments) {
  Playing* playing = playing_;
  std::size_t number = 0;
  if (playing != nullptr && !playing->was_entered &&
      entries()[playing->number].recorded.uri == view(mark.uri)) {
    playing->was_entered = true;
    number = playing->number;
  } else {
    playing = nullptr;
    if (unplayed_ == nullptr) unplayed_ = &make_request(entries(), 0);
    execution_.reach(Op::io, cell(unplayed_->identity, hash_of(mark.uri)));
    number = find(*unplayed_, mark, arguments);
    use(*unplayed_, number);
  }
  const Recorded& entry = entries()[number].recorded;
  check_types(entry, mark);
  tell(mark, arguments, nullptr);
  Thread& self = execution_.self();
  Request& request = make_request(marks_.calls_with(entry.id), number);
  request.identity = mix(mix(self.lineage, ++requests_begun), number);
  request.inside = &self;
  request.playing = playing;
  mark.kept[kRequest] = &request;
  mark.kept[kEarlier] = std::exchange(execution_.self().request, &request);
}

void MarkReplay::end_entry(api::Mark& mark, bool threw, Text tape) {
  Request& request = *static_cast<Request*>(mark.kept[kRequest]);
  request.inside = nullptr;
  if (request.playing == nullptr) return;
  const Recorded& entry = entries()[request.number].recorded;
  const marks::Json outcome = marks::value_of(tape);
  const bool threw_likewise =
      entry.ending == Recorded::Ending::threw && threw && entry.outcome["type"] == outcome["type"];
  request.playing->excused = threw && (threw_likewise || request.was_struck);
  std::string report;
  for (const marks::Finding& unmade : request.script.unmade(request.progress, false))
    report += marks::indented(unmade.text, 2);
  if (const auto finding = compare_outcome(marks_.lens(), entry, threw, outcome))
    report += marks::indented(finding->text, 2);
  if (report.empty()) return;
  request.playing->report = keep(describe_entry(request.number, entry) + "\n" + report);
  marks_.note_answer(mix(request.identity, hash_of(request.playing->report)));
}

void MarkReplay::close(const api::Mark& mark) {
  if (mark.kept[kRequest] != nullptr) execution_.self().request = mark.kept[kEarlier];
}

void MarkReplay::begin_call(api::Mark& mark, Text arguments) {
  Request& request = request_of_thread();
  const std::uint64_t uri = hash_of(mark.uri);
  execution_.reach(Op::io, cell(request.identity, uri));
  const bool is_read = mark.role == api::Role::read;
  if (is_read) execution_.touch(cell(request.identity, uri), Access::write);
  const auto left =
      is_read ? std::ranges::find(request.remainders, uri, &Remainder::uri) : request.remainders.end();
  const bool goes_on = left != request.remainders.end();
  const std::uint32_t number = goes_on ? left->call : find(request, mark, arguments);
  const std::size_t from = goes_on ? left->from : 0;
  const Recorded& call = request.script[number].recorded;
  check_types(call, mark);
  mark.kept[kAnswer] = const_cast<Recorded*>(&call);

  const bool can_be_short = is_read && length_of(call) >= from + 2;
  const auto fault = static_cast<Fault>(execution_.decide_fault(can_be_short ? kShortRead : kTimeout));
  tell(mark, arguments, fault == kNone && !goes_on ? &call : nullptr);
  if (fault == kFailure || fault == kTimeout) {
    // The recorded answer is left for a retry.
    request.was_struck = true;
    marks_.note_answer(request.identity);
    mark.action = fault == kFailure ? api::Action::fails : api::Action::times_out;
    if (Event* event = execution_.record(Op::fault))
      event->text = fmt::format("finds that {} {}", recording::printable(view(mark.uri)),
                                fault == kFailure ? "failed" : "timed out");
    return;
  }
  if (goes_on) {
    request.remainders.erase(left);
    marks_.note_answer(-mix(request.identity + number, from));
  } else {
    use(request, number);
  }
  request.script.answer(number, mark);
  mark.from = from;
  if (fault == kShortRead) cut_short(request, number, mark);
}

// After the first element, in the middle, or before the last.
void MarkReplay::cut_short(Request& request, std::uint32_t number, api::Mark& mark) {
  const std::size_t length = length_of(request.script[number].recorded) - mark.from;
  const std::size_t counts[] = {1, length - 1, length / 2};
  const std::size_t count = counts[length == 2 ? 0 : execution_.decide(Choice::value, length == 3 ? 2 : 3)];
  mark.to = mark.from + count;
  request.remainders.push_back({hash_of(mark.uri), number, mark.to});
  marks_.note_answer(mix(request.identity + number, mark.to));
  if (Event* event = execution_.record(Op::fault))
    event->text =
        fmt::format("reads only {} of {} from {}", count, length, recording::printable(view(mark.uri)));
}

void MarkReplay::reject(const api::Mark& mark, Text why) {
  execution_.refuse(explain_rejection(*static_cast<const Recorded*>(mark.kept[kAnswer]), view(why)).text);
}

void MarkReplay::check_number(std::size_t number) const {
  if (number >= entries().size()) execution_.refuse(marks::describe_missing_entry(number, entries().size()));
}

void MarkReplay::open_play(api::Play& play) {
  const Script::Call& entry = entries()[play.number];
  if (const auto misfit = check_handler(entry.recorded, play)) execution_.refuse(misfit->text);
  play.kept = playing_ = &scratch::make<Playing>(Playing{play.number, playing_});
  play.arguments = entry.reply;
}

void MarkReplay::end_play(api::Play& play) {
  const auto& playing = *static_cast<const Playing*>(play.kept);
  if (!playing.was_entered) execution_.refuse(explain_unentered(entries()[play.number].recorded).text);
  play.report = playing.report;
  play.excused = playing.excused;
}

void MarkReplay::close_play(api::Play& play) { playing_ = static_cast<const Playing*>(play.kept)->outer; }

}  // namespace plait
