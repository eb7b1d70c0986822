#include "controller/slice.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>

#include "controller/fuzzer.hpp"
#include "controller/supervisor.hpp"
#include "corpus/slice_order.hpp"
#include "memory/counters.hpp"
#include "memory/modules.hpp"
#include "options/table.hpp"
#include "report/report.hpp"
#include "report/story/summary.hpp"
#include "support/files.hpp"

namespace plait {
namespace {

using Clock = std::chrono::steady_clock;

volatile std::sig_atomic_t told_to_stop = 0;

// As GTEST_SKIP does, through plait::observe.
bool always_skips(const Findings& findings) {
  const auto skips = findings.observations.find("skipped");
  if (skips == findings.observations.end()) return false;
  std::uint64_t count = 0;
  for (const auto& [reason, times] : skips->second) count += times;
  return count >= findings.completed && exit_status(findings.verdict) == 0;
}

std::string caveats_of(const Findings& findings) {
  std::vector<std::string> lines = limits_of(findings);
  lines.append_range(findings.notes);
  return fmt::to_string(fmt::join(lines, "\n"));
}

class Slice {
 public:
  Slice(Case subject, const SliceOrder& order, const std::vector<CorpusEntry>& entries)
      : case_(std::move(subject)), order_(order) {
    for (const CorpusEntry& entry : entries) std::visit([&](const auto& fields) { learn(fields); }, entry);
    for (const Module& module : loaded_modules()) fuzzing_.code.push_back(module.code);
    fuzzing_.search = case_.search;
    case_.fuzzing = &fuzzing_;
    case_.options.jobs = 1;
    case_.options.replay = case_.options.regression = case_.options.corpus = case_.options.break_at = {};
  }

  void run() {
    Tally start = blank();
    if (order_.rechecks != 0) recheck(start);
    send(start);
    if (order_.milliseconds == 0) return;
    const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(order_.milliseconds);
    std::uint64_t executions = 0;
    for (std::uint64_t round = 0; round == 0 || Clock::now() < deadline; ++round) {
      if (told_to_stop != 0 || was_interrupted()) return;
      Options& options = case_.options;
      options.seed = round == 0 ? order_.seed : mix(order_.seed, round) >> 16;
      options.time = std::max(std::chrono::duration<double>(deadline - Clock::now()).count(), 1e-3);
      options.executions = order_.executions != 0 ? order_.executions - executions : 0;
      const Tally done = search();
      send(done);
      executions += done.executions;
      if (done.verified != 0 || !done.error.empty()) return;
      if (order_.executions != 0 && executions >= order_.executions) return;
    }
  }

 private:
  void learn(const Tally& tally) { fuzzing_.known = tally; }
  void learn(const ScheduleEntry& entry) { fuzzing_.pool.push_back(decode(entry.token).schedule); }
  void learn(const FailureEntry& entry) {
    failures_.push_back(entry);
    fuzzing_.pool.push_back(decode(entry.token).schedule);
  }

  [[nodiscard]] Tally blank() const { return {.test = fuzzing_.known.test, .build = fuzzing_.known.build}; }

  void send(const CorpusEntry& entry) const {
    const std::string text = framed(entry);
    if (!write_all(order_.output, text.data(), text.size())) throw_system_error("cannot reach the campaign");
  }

  // Returns the failure's group.
  std::uint64_t send_failure(const Findings& findings) {
    const Report report(findings);
    const Failure& failure = *findings.failure;
    const FailureEntry entry{case_.name,      failure.token,      std::string(name_of(failure.kind)),
                             report.place(),  failure.steps,      findings.seed,
                             failure.command, report.text(false), report.html()};
    send(entry);
    has_failed_ = true;
    return entry.group();
  }

  // A failure whose line has moved is stale too, and comes back under its new place.
  void recheck(Tally& tally) {
    std::ranges::stable_sort(failures_, {}, &FailureEntry::steps);
    for (const FailureEntry& entry : failures_) {
      Case replay = case_;
      replay.options.replay = entry.token;
      const Findings findings = investigate(replay);
      if (findings.error == kKilledWorker) throw Error(findings.error);
      if (!findings.failure || send_failure(findings) != entry.group()) tally.stale.insert(entry.id());
    }
  }

  // Until the time is up, or a failure is new or shorter.
  Tally search() {
    Options& options = case_.options;
    // An exhaustive search starts from the beginning each time, and proves nothing once an execution fails.
    fuzzing_.exhausts = order_.exhausts != 0 && !has_failed_;
    if (!fuzzing_.exhausts && (view_of(options.strategy) == "dfs" || view_of(options.strategy) == "states"))
      options.strategy = "auto";
    fuzzing_.harvest = {};
    fuzzing_.failure.reset();
    fuzzing_.tested_nothing = false;
    const Findings findings = investigate(case_);
    if (findings.error == kKilledWorker) throw Error(findings.error);
    if (order_.rechecks != 0 && !has_failed_ && always_skips(findings)) _exit(SliceOrder::kSkipped);

    Tally done = blank();
    fuzzing_.harvest.tally.build = done.build;
    std::erase_if(fuzzing_.harvest.tally.paths, [](const auto& path) { return path.second == 0; });
    done.add(fuzzing_.harvest.tally);
    done.executions = fuzzing_.tested_nothing ? 0 : findings.executions;
    done.error = findings.error;
    if (!was_interrupted()) done.caveats = caveats_of(findings);
    has_failed_ |= !done.failures.empty();
    if (findings.failure && fuzzing_.failure) {
      const std::uint64_t group = send_failure(findings);
      ++done.failures[group];
      done.groups[fuzzing_.failure->signature] = group;
      done.shortest[fuzzing_.failure->signature] = std::min(fuzzing_.failure->steps, findings.failure->steps);
    }
    done.verified = findings.verdict == Verdict::verified && !has_failed_ ? 1 : 0;
    for (const ScheduleEntry& schedule : fuzzing_.harvest.schedules) {
      send(schedule);
      learn(schedule);
    }
    fuzzing_.known.add(done);
    return done;
  }

  Case case_;
  SliceOrder order_;
  Fuzzing fuzzing_;
  std::vector<FailureEntry> failures_;
  bool has_failed_ = false;
};

}  // namespace

bool serve_campaign(Case& subject) {
  static bool has_served = false;
  const char* variable = std::getenv(SliceOrder::kVariable);
  if (variable == nullptr) return has_served;
  const SliceOrder order = SliceOrder::from(variable);
  lseek(order.input, 0, SEEK_SET);
  std::string stream = read_all(order.input);
  const std::vector<CorpusEntry> entries = take_entries(stream);
  if (std::get<Tally>(entries.at(0)).test != subject.name) {
    subject.options.executions = 1;
    return false;
  }
  unsetenv(SliceOrder::kVariable);
  std::signal(SIGINT, [](int /*signal*/) { told_to_stop = 1; });
  try {
    Slice(subject, order, entries).run();
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    _exit(exit_status(Verdict::error));
  }
  write_all(order.output, SliceOrder::kFarewell.data(), SliceOrder::kFarewell.size());
  return has_served = true;
}

void end_slice() {
  counters::write_files();
  _exit(0);
}

}  // namespace plait
