#include "traffic/replay.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>

#include "data/findings.hpp"
#include "process.hpp"
#include "report/story/quantities.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "traffic/marks/marked_replay.hpp"
#include "traffic/marks/summary.hpp"
#include "traffic/wire/launch.hpp"
#include "traffic/wire/printout.hpp"
#include "traffic/wire/supervision.hpp"
#include "traffic/wire/understudy.hpp"

namespace plait {
namespace {

using recording::Json;
using wire::kMillisecond;
using wire::kSecond;

constexpr wire::Player::Manner kManner{
    .keeps_to_connections = true, .shortest_delay = 2 * kMillisecond, .patience = 2 * kSecond};
// Besides twice the time of the whole recorded run.
constexpr wire::Nanoseconds kLongestSilence = 10 * kSecond;
constexpr std::size_t kMostShown = 10;

std::string how_it_ends(bool by_signal, std::int64_t number) {
  return by_signal ? fmt::format("is killed by signal {}", number)
                   : fmt::format("exits with status {}", number);
}

// All of a recording that replay needs.
struct RecordedRun {
  RecordedRun(const std::string& path, recording::RuleSet& rules) {
    recording::Reader reader(path);
    while (std::optional<recording::Record> record = reader.next()) {
      transcript.add(*record);
      if (record->type == "output")
        printed.at(record->bytes("stream") == kStreamNames[0] ? 0 : 1) += record->bytes("bytes");
      if (record->type != "exit") continue;
      const bool by_signal = record->fields.contains("signal");
      ending = how_it_ends(by_signal, record->integer(by_signal ? "signal" : "status"));
    }
    notice = reader.notice();
    transcript.finish(rules);
  }

  wire::Transcript transcript;
  std::array<std::string, 2> printed;
  std::string ending;
  std::string notice;
};

Descriptor file_of(const wire::Streams& streams) {
  std::vector<wire::StreamPlace> places;
  std::string bytes(streams.size() * sizeof(wire::StreamPlace), '\0');
  for (const auto& [name, readings] : streams) {
    places.push_back({name, bytes.size(), readings.size()});
    bytes += readings;
  }
  std::ranges::copy(std::as_bytes(std::span(places)), reinterpret_cast<std::byte*>(bytes.data()));
  return memory_file(bytes);
}

class Replay : public Supervision {
 public:
  Replay(const TrafficFiles& files, const recording::RuleSet& rules, const RecordedRun& recorded,
         Output output)
      : Supervision(files, true, output),
        rules_(rules),
        recorded_(recorded),
        transcript_(recorded.transcript),
        player_(transcript_, kManner, *std::pmr::get_default_resource()) {
    if (!transcript_.start) return;
    wall_lead_ = transcript_.start->wall - time_on(CLOCK_REALTIME);
    steady_lead_ = transcript_.start->steady - time_on(CLOCK_MONOTONIC);
  }

  Replayed run(const std::vector<std::string>& program) {
    if (!recorded_.notice.empty()) result_.notes.push_back(recorded_.notice);
    for (const auto& [number, peer] : inherited_connections())
      warn(fmt::format("Descriptor {} is connected to {}, so the program does not get it.", number, peer));
    result_.wait_status = supervise(program);
    if (!error_.empty()) throw Error(error_);
    judge_order();
    compare_ends();
    std::ranges::move(player_.unmade(), std::back_inserter(result_.at_end));
    result_.connections = transcript_.connections.size();
    result_.requests = std::ranges::count_if(transcript_.exchanges, [](const wire::Exchange& one) {
      return !one.request.empty() && !one.is_optional;
    });
    return std::move(result_);
  }

 private:
  // An event loop may order its connections by timing, so a change among those is only told of.
  void judge_order() {
    using enum wire::Trouble::Kind;
    if (reorderings_.empty()) return;
    const auto& [gravest, text] = *reorderings_.begin();
    if (has_threads_ && gravest != conflict) return;
    (has_threads_ || gravest == doubt ? result_.notes : result_.differences).push_back(text);
  }

  void compare_ends() {
    // A program that records its own marks says nothing of the rest.
    result_.compared_output = transcript_.start.has_value();
    if (!result_.compared_output) return;
    for (std::size_t stream = 0; stream < printed_.size(); ++stream) {
      if (auto difference = compare_printouts(kStreamNames[stream], recorded_.printed[stream],
                                              std::move(printed_[stream]), rules_, recorded_.ending.empty()))
        result_.at_end.push_back(std::move(*difference));
    }
    const int status = result_.wait_status;
    const std::string ending =
        how_it_ends(WIFSIGNALED(status), WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    if (!recorded_.ending.empty() && ending != recorded_.ending)
      result_.at_end.push_back(
          fmt::format("The program {}. In the recording it {}.", ending, recorded_.ending));
  }

  Answer welcome(const std::string& process) override {
    has_threads_ |= process != "main";
    static const wire::Streams kNothing;
    const auto known = transcript_.processes.find(process);
    const wire::Streams& streams = known != transcript_.processes.end() ? known->second : kNothing;
    streams_file_ = file_of(streams);
    return {{{"streams", streams.size()}, {"wall lead", wall_lead_}, {"steady lead", steady_lead_}},
            streams_file_.number()};
  }

  std::unique_ptr<Link> connect(wire::Message& question, LinkState& state) override {
    const wire::Index number = player_.connect(state.peer, question.fields.at("opener").get<std::string>());
    take_troubles();
    if (number == wire::kNone) {
      state.error = ECONNREFUSED;
      return nullptr;
    }
    const wire::Connection& connection = transcript_.connections[number];
    state.local = connection.local;
    if (const int error = connection.error_at_once(question.fields.at("later")); error != 0) {
      state.error = error;
      return nullptr;
    }
    return std::make_unique<Understudy>(question, state, player_, rules_, number, now(),
                                        [this](const Understudy& link, bool heard) {
                                          take_troubles();
                                          holding_back_.erase(&link);
                                          if (heard) {
                                            for (const Link* other : holding_back_) wake(*other);
                                          }
                                          if (link.holds_back()) holding_back_.insert(&link);
                                        });
  }

  Answer answer(const std::string& question, const Json& fields) override {
    if (question == "lookup") {
      const std::string query = fields.at("query");
      if (const std::string* text = player_.look_up(query)) return {{{"answer", *text}}};
      player_.miss_lookup(query);
      take_troubles();
    } else if (question == "unrecorded") {
      refuse(fields.at("peer"));
    } else if (question == "difference") {
      result_.differences.push_back(fields.at("text"));
    } else if (question == "error" && error_.empty()) {
      error_ = fields.at("text");
    }
    has_threads_ |= question == "has threads";
    return {};
  }

  void refuse(const std::string& peer) {
    if (!refused_.insert(peer).second) return;
    if (std::ranges::contains(transcript_.unrecorded, peer)) {
      result_.notes.push_back(fmt::format(
          "What the program sends to {} was refused, and not compared, since only streams are recorded.",
          peer));
    } else {
      result_.differences.push_back(
          fmt::format("The program sends to {}, which the recording never did. It was refused.", peer));
    }
  }

  void take_troubles() {
    for (const wire::Trouble& trouble : player_.troubles()) {
      if (trouble.kind == wire::Trouble::Kind::unmatched) {
        result_.differences.emplace_back(trouble.text);
      } else {
        reorderings_.emplace(trouble.kind, trouble.text);
      }
    }
    player_.troubles().clear();
  }

  void printed(std::size_t stream, std::string_view bytes) override { printed_.at(stream) += bytes; }

  // A program that waits for what the recording does not have would wait for ever.
  void tick() override {
    if (now() - last_activity() < kLongestSilence + (2 * transcript_.duration)) return;
    if (const std::set<std::string> peers = reset_all_links(); !peers.empty()) {
      result_.notes.push_back(fmt::format(
          "The program waited long, and the recording has nothing more from {}, so that was reset.",
          fmt::join(peers, " or ")));
    }
  }

  const recording::RuleSet& rules_;
  const RecordedRun& recorded_;
  const wire::Transcript& transcript_;
  wire::Player player_;
  wire::Nanoseconds wall_lead_ = 0;
  wire::Nanoseconds steady_lead_ = 0;
  Descriptor streams_file_;
  std::set<const Link*> holding_back_;
  std::set<std::string> refused_;
  std::array<std::string, 2> printed_;
  // With several threads or processes, the order of requests is not the program's to keep.
  bool has_threads_ = false;
  std::map<wire::Trouble::Kind, std::string> reorderings_;  // the first of each kind
  std::string error_;
  Replayed result_;
};

}  // namespace

Replayed replay_program(const TrafficFiles& files, const std::vector<std::string>& program, Output output) {
  recording::RuleSet rules = recording::RuleSet::read(files.rules);
  const RecordedRun recorded(files.recording, rules);
  return Replay(files, rules, recorded, output).run(program);
}

int replay(const TrafficFiles& files, const std::vector<std::string>& program) {
  const marks::Entries entries(files.recording);
  const marks::MarkedReplay marked(entries, files, program, Output::pass);
  const Replayed& replayed = marked.rest();
  for (const std::string& note : replayed.notes) tell(note);
  std::vector<std::string> differences = replayed.differences;
  // With a Player, main() does something else than it did in the recording.
  const bool is_same_run = !marked.fates().were_played();
  if (is_same_run) differences.insert(differences.end(), replayed.at_end.begin(), replayed.at_end.end());
  const bool compared_end = is_same_run && replayed.compared_output;
  if (!compared_end && WIFSIGNALED(replayed.wait_status))
    differences.push_back(fmt::format("The program {}.", how_it_ends(true, WTERMSIG(replayed.wait_status))));

  const std::string of_marks = marked.differences();
  if (!of_marks.empty()) tell(trim(of_marks));
  for (const std::string& difference : std::span(differences).first(std::min(differences.size(), kMostShown)))
    tell(difference);
  if (!differences.empty()) {
    tell(fmt::format(
        "The replay differs from the recording: {}{}{}.", counted(differences.size(), "difference"),
        of_marks.empty() ? "" : " besides those of marks",
        differences.size() > kMostShown ? fmt::format(", of which the first {} are shown", kMostShown) : ""));
  }
  if (!differences.empty() || !of_marks.empty()) return exit_status(Verdict::failed);
  const std::string matched = marks::count_entries(entries.size());
  if (compared_end) {
    tell(fmt::format("The replay matches the recording: {}{} on {}, the output and the exit status.",
                     entries.size() == 0 ? "" : matched + ", ", counted(replayed.requests, "request"),
                     counted(replayed.connections, "connection")));
  } else {
    tell(fmt::format("The replay matches the recording: {}.", matched));
  }
  return exit_status(Verdict::passed);
}

}  // namespace plait
