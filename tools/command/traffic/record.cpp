#include "traffic/record.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <cstring>
#include <filesystem>

#include "process.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "traffic/wire/host_names.hpp"
#include "traffic/wire/launch.hpp"
#include "traffic/wire/relay.hpp"
#include "traffic/wire/supervision.hpp"

namespace plait {
namespace {

using recording::Json;
using wire::ReadingLog;

constexpr int kStatusOfSignals = 128;

// The recording is begun under another name, so that an older one stays until the program has really started.
class Draft {
 public:
  explicit Draft(const std::string& target)
      : target_(std::filesystem::weakly_canonical(std::filesystem::absolute(target))) {
    if (std::filesystem::exists(target_) && !std::filesystem::is_regular_file(target_))
      throw Error(fmt::format("Cannot write {}: a recording has to be a regular file.", target));
    path_ = target_.parent_path() / ".plait-XXXXXX";
    if (!Descriptor(mkostemp(path_.data(), O_CLOEXEC))) throw_system_error("Cannot write " + target);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!is_committed_) unlink(path_.c_str());
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  void commit() {
    if (!is_committed_ && rename(path_.c_str(), target_.c_str()) != 0)
      throw_system_error("Cannot write " + target_.string());
    is_committed_ = true;
  }

 private:
  std::filesystem::path target_;
  std::string path_;
  bool is_committed_ = false;
};

ReadingLog& map_log(const Descriptor& file) {
  void* mapped = ftruncate(file.number(), sizeof(ReadingLog)) == 0
                     ? mmap(nullptr, sizeof(ReadingLog), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0)
                     : MAP_FAILED;
  if (mapped == MAP_FAILED) throw_system_error("Cannot make memory to share with the program");
  auto& log = *static_cast<ReadingLog*>(mapped);
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&log.mutex, &attributes);
  return log;
}

// Each reading as its distance from the one before.
Json steps_of(std::string_view readings) {
  Json steps = Json::array();
  for (wire::Nanoseconds last = 0, reading = 0; readings.size() >= sizeof reading;
       readings.remove_prefix(sizeof reading)) {
    std::memcpy(&reading, readings.data(), sizeof reading);
    steps.push_back(reading - std::exchange(last, reading));
  }
  return steps;
}

class Recording : public Supervision {
 public:
  Recording(const TrafficFiles& files, recording::RuleSet rules)
      : Supervision(files, false, Output::pass),
        name_(files.recording),
        redaction_{std::move(rules)},
        draft_(files.recording),
        writer_(draft_.path(), recording::Writer::Mode::replace),
        outputs_{{{redaction_, kStreamNames[0], false}, {redaction_, kStreamNames[1], false}}} {}

  int run(const std::vector<std::string>& program) {
    writer_.write("start", {{"wall", time_on(CLOCK_REALTIME)}, {"steady", time_on(CLOCK_MONOTONIC)}});
    for (const auto& [number, peer] : inherited_connections())
      warn(fmt::format("Descriptor {} was connected to {} before the program began, so it is not recorded.",
                       number, peer));
    const int status = supervise(program);
    for (std::size_t stream = 0; stream < outputs_.size(); ++stream)
      write_output(stream, outputs_[stream].flush());
    writer_.write(
        "exit", {WIFSIGNALED(status) ? Json{"signal", WTERMSIG(status)} : Json{"status", WEXITSTATUS(status)},
                 {"at", now() / 1000}});
    if (!WIFSIGNALED(status)) writer_.finish();
    if (!writer_.has_failed()) warn_of_secrets_left();
    if (writer_.has_failed()) {
      const std::string problem = writer_.problem();
      throw Error(fmt::format("The recording {} is cut off{}.", name_, problem.substr(problem.rfind(':'))));
    }
    return WIFSIGNALED(status) ? kStatusOfSignals + WTERMSIG(status) : WEXITSTATUS(status);
  }

 private:
  void warn_of_secrets_left() {
    for (const std::string& uri : redaction_.compressed)
      warn(fmt::format("Messages on {} are compressed, so any secret inside them is in the recording.", uri));
    if (connections_ == 0) return;
    for (const std::string& place : redaction_.idle)
      warn(fmt::format("The rule at {} found no secret outside marks.", place));
  }

  Answer welcome(const std::string& process) override {
    draft_.commit();
    processes_.push_back(process);
    return {{{"number", processes_.size() - 1}}, log_file_.number()};
  }

  std::unique_ptr<Link> connect(wire::Message& question, LinkState& state) override {
    auto relay = std::make_unique<Relay>(question, state, writer_, redaction_, ++connections_, now());
    return relay->is_over() ? nullptr : std::move(relay);
  }

  Answer answer(const std::string& question, const Json& fields) override {
    if (question == "log is full") {
      tick();
    } else if (question == "lookup") {
      writer_.write("lookup", {{"query", fields.at("query")}, {"answer", fields.at("answer")}});
      wire::learn_addresses(redaction_.rules, fields.at("query").get<std::string>(),
                            fields.at("answer").get<std::string>());
    } else if (question == "unrecorded" && unrecorded_.insert(fields.at("peer")).second) {
      writer_.write("unrecorded", {{"peer", fields.at("peer")}});
      warn(fmt::format(
          "What the program sends to {} is not recorded, since only streams are. Replay will refuse it.",
          fields.at("peer").get<std::string>()));
    } else if (fields.contains("text")) {
      warn(fields.at("text"));
    }
    return {};
  }

  void printed(std::size_t stream, std::string_view bytes) override {
    write_output(stream, outputs_[stream].pass(bytes));
  }

  void write_output(std::size_t stream, const std::string& bytes) {
    if (!bytes.empty()) writer_.write("output", {{"stream", kStreamNames[stream]}, {"bytes", bytes}});
  }

  void tick() override {
    std::string entries;
    {
      const ReadingLog::Lock lock(log_);
      entries.assign(log_.bytes, std::exchange(log_.size, 0));
    }
    std::map<std::pair<std::uint32_t, wire::StreamName>, std::string> streams;
    ReadingLog::Entry entry{};
    for (std::size_t at = 0; at + sizeof entry <= entries.size(); at += sizeof entry + entry.size) {
      std::memcpy(&entry, entries.data() + at, sizeof entry);
      streams[{entry.process, entry.stream}].append(entries, at + sizeof entry, entry.size);
    }
    for (const auto& [owner, bytes] : streams) {
      const auto& [thread, source] = owner.second;
      Json fields{{"process", processes_.at(owner.first)}, {"thread", static_cast<std::int64_t>(thread)}};
      if (source == wire::sources::kEntropy || source == wire::sources::kGenerator) {
        if (source == wire::sources::kGenerator) fields["generator"] = "openssl";
        fields["bytes"] = bytes;
        writer_.write("random", fields);
        continue;
      }
      fields["steps"] = steps_of(bytes);
      if (source != wire::sources::kPace) fields["clock"] = source;
      writer_.write(source == wire::sources::kPace ? "pace" : "clock", fields);
    }
  }

  std::string name_;
  Redaction redaction_;
  Draft draft_;
  recording::Writer writer_;
  std::array<Redactor, 2> outputs_;
  Descriptor log_file_ = memory_file({});
  ReadingLog& log_ = map_log(log_file_);
  std::vector<std::string> processes_;
  std::set<std::string> unrecorded_;
  int connections_ = 0;
};

}  // namespace

int record(const TrafficFiles& files, const std::vector<std::string>& program) {
  check_outputs({files.rules, program.front()}, {files.recording});
  return Recording(files, recording::RuleSet::read(files.rules)).run(program);
}

}  // namespace plait
