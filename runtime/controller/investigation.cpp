#include "controller/investigation.hpp"

#include <fmt/core.h>

#include <chrono>
#include <filesystem>

#include "controller/caveats.hpp"
#include "controller/confirmation.hpp"
#include "controller/host.hpp"
#include "controller/relocation.hpp"
#include "controller/rerun.hpp"
#include "controller/rules.hpp"
#include "controller/supervisor.hpp"
#include "controller/suppressions.hpp"
#include "corpus/folder.hpp"
#include "options/table.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "traffic/traffic.hpp"

namespace plait {
namespace {

class Investigation {
 public:
  Investigation(const Case& subject, Findings& findings)
      : case_(subject), options_(subject.options), findings_(findings) {}

  void run() {
    if (options_.replay.size != 0) {
      replay(load_token(view_of(options_.replay), case_.name));
      return;
    }
    std::optional<Token> nearby;
    if (options_.regression.size != 0) {
      Token token = over_current_recording(load_token(view_of(options_.regression), case_.name));
      const Rerun again = try_first(token, "regression");
      if (findings_.failure) return;
      if (!again.fits()) {
        findings_.notes.emplace_back(
            "The pinned token no longer fits the program, so Plait searched near it first.");
        nearby = std::move(token);
      }
    }
    if (options_.corpus.size != 0) try_corpus(nearby);
    if (!findings_.failure) search(nearby ? &*nearby : nullptr);
  }

 private:
  static bool is_bad(const Outcome& outcome) {
    return outcome.is_failure() || outcome.ending == Ending::error;
  }

  [[nodiscard]] RerunPlan plan_for(const Token& token) const {
    return {case_.program, token.schedule, false, token.landmark, first_traced_step(token.kind, token.steps)};
  }

  static bool has_sites(const Token& token) { return !token.schedule.rules.refinements.accesses.empty(); }

  // Runs the token, and gives it other sites if it fails only with those.
  Rerun follow(Token& token) {
    Rerun again = rerun(plan_for(token));
    if (!has_sites(token) || (again.fits() && is_bad(again.outcome))) return again;
    if (const std::optional<Token> moved = relocate(token, case_)) {
      token = *moved;
      findings_.notes.emplace_back(
          "The code has moved, so Plait took the token's racing accesses to be those that its schedule now "
          "shows. The command has a new token.");
      return rerun(plan_for(token));
    }
    // The failure may well lie in accesses that are unordered now, unless those come after it.
    again.passed_landmark &= std::ranges::none_of(
        again.outcome.suspicions, [&](const Suspicion& suspicion) { return suspicion.step <= token.steps; });
    return again;
  }

  // Concludes if the token still fails.
  Rerun try_first(Token& token, const char* origin) {
    Rerun again = follow(token);
    ++findings_.executions;
    findings_.steps += again.outcome.steps;
    if (again.fits() && is_bad(again.outcome))
      conclude({token.schedule, again.outcome, origin}, again, again.outcome.steps);
    return again;
  }

  void try_corpus(std::optional<Token>& nearby) {
    const CorpusFolder corpus(view_of(options_.corpus));
    const auto note = [&](const std::string& sentence) { findings_.notes.push_back(sentence); };
    if (std::error_code ignored; !std::filesystem::is_directory(corpus.root(), ignored))
      note(fmt::format("There is no corpus in {}.", corpus.root().string()));
    for (const FailureEntry& entry : corpus.read_failures(case_.name, note)) {
      Token token = over_current_recording(decode(entry.token));
      const Rerun again = try_first(token, "corpus");
      if (findings_.failure) return;
      if (again.fits()) continue;
      note(fmt::format("Skipped {}: It is stale, and no longer fits the program.",
                       corpus.path_of(entry).string()));
      if (!nearby) nearby = std::move(token);
    }
  }

  [[nodiscard]] Rerun replay_in_place(const Token& token) const {
    RerunPlan plan = plan_for(token);
    plan.debugged = true;
    plan.break_at_failure = view_of(options_.break_at) == "failure";
    plan.break_at = std::strtoull(std::string(view_of(options_.break_at)).c_str(), nullptr, 10);
    Rerun again = rerun(plan);
    if (plan.break_at > again.outcome.steps)
      findings_.notes.push_back(fmt::format("There is no step {} to stop at.", plan.break_at));
    return again;
  }

  void replay(Token token) {
    require_its_recording(token);
    findings_.strategy = "replay";
    findings_.seed = token.schedule.rules.seed;
    const bool in_place = replays_in_place(options_);
    Rerun again = !in_place || has_sites(token) ? follow(token) : Rerun();
    const bool has_lost_sites = has_sites(token) && !again.passed_landmark;
    if (in_place) again = replay_in_place(token);
    again.passed_landmark &= !has_lost_sites;
    findings_.executions = 1;
    findings_.steps = again.outcome.steps;
    findings_.observations = again.observations;
    if (again.outcome.is_beyond()) {
      findings_.beyond = {1, again.outcome.why_beyond()};
      throw Error("The schedule now goes beyond the recording, so nothing was tested.");
    }
    if (!again.fits() && again.outcome.ending != Ending::error) {
      const bool is_test = case_.replay_command("").contains("--gtest_filter");
      throw Error(
          fmt::format("The token does not fit this program{}. The code, its input or the way that it "
                      "was compiled has changed; search again, or give the token as `regression`.{}{}",
                      again.diverged_at ? fmt::format(" from step {} on", *again.diverged_at) : "",
                      is_test ? " If it is for another test, choose that with --gtest_filter." : "",
                      doubt_about_addresses()));
    }
    if (is_bad(again.outcome)) {
      conclude({token.schedule, again.outcome, "replay"}, again, again.outcome.steps);
      return;
    }
    findings_.verdict = Verdict::passed;
    findings_.completed = 1;
    findings_.notes.emplace_back("The schedule fits the program, and does not fail.");
  }

  // Names need symbols, which workers do without. So a race is traced first, and if a suppression covers it,
  // the search starts again, with a whole budget, knowing its two sites.
  SearchResult search_past_suppressed_races(SearchPlan plan) {
    const Suppressions suppressions(std::string(view_of(options_.suppressions)));
    for (SearchResult earlier;;) {
      SearchResult result = supervise(plan, case_.subject);
      add_counts(result, earlier);
      if (!result.found || result.found->outcome.race_sites.empty() || suppressions.empty() ||
          !suppressions.cover(trace(case_.program, *result.found).trace)) {
        return result;
      }
      plan.rules.refinements = result.rules.refinements;
      std::vector<Site>& sites = plan.rules.refinements.accesses;
      for (const Site& site : result.found->outcome.race_sites) {
        std::erase_if(sites, [&](const Site& known) {
          return known.module == site.module && known.offset == site.offset;
        });
        sites.push_back({site.module, site.offset, true});
      }
      earlier = std::move(result);
    }
  }

  void search(const Token* nearby) {
    SearchPlan plan{case_.program, options_, rules_of(options_),
                    view_of(options_.reset) == "fork" ? Reset::fork : Reset::fast};
    plan.nearby = nearby;
    plan.fuzzing = case_.fuzzing;
    if (nearby != nullptr)
      plan.rules.refinements.before_releases = nearby->schedule.rules.refinements.before_releases;
    const auto start = std::chrono::steady_clock::now();
    SearchResult result = search_past_suppressed_races(plan);
    findings_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    findings_.executions += result.executions;
    findings_.completed = result.completed;
    findings_.steps += result.steps;
    findings_.states = result.states;
    if (findings_.beyond) findings_.beyond = result.beyond;
    findings_.observations = std::move(result.observations);
    std::ranges::move(result.notes, std::back_inserter(findings_.notes));
    if (case_.fuzzing != nullptr) {
      case_.fuzzing->harvest = std::move(result.harvest);
      if (result.found) case_.fuzzing->failure = result.found->outcome;
    }
    if (result.found) {
      const auto [sample, again] = confirm_failure(case_.program, result, options_.shrink);
      conclude(sample, again, result.found->outcome.steps);
      return;
    }
    confirm_pass(case_.program, result);
    require_an_end(result);
    findings_.verdict = result.verified ? Verdict::verified : Verdict::passed;
    findings_.bounds = std::move(result.bounds);
  }

  // A pass has to rest on some execution that reached its end or its step bound.
  void require_an_end(const SearchResult& result) const {
    // A campaign's search goes on past the failures that it knows already.
    const bool met_failures = case_.fuzzing != nullptr && !case_.fuzzing->harvest.tally.failures.empty();
    if (result.completed != 0 || result.bounded != 0 || result.verified || met_failures) return;
    if (result.beyond.executions != 0) throw Error(kAllBeyond);
    if (case_.fuzzing != nullptr) {
      case_.fuzzing->tested_nothing = true;
      return;
    }
    throw Error(fmt::format("The search stopped before any execution had {}, so nothing was tested.{}",
                            options_.endless ? "reached its step bound" : "ended",
                            was_interrupted() ? ""
                            : result.states ? " Raise the budget or `memory-limit`, or use another strategy."
                                            : " Raise `time` or `executions`."));
  }

  void conclude(const Sample& sample, const Rerun& again, std::uint64_t original_steps) {
    const Outcome& outcome = again.outcome;
    findings_.trace = again.trace;
    if (outcome.ending == Ending::error) throw Error(outcome.message);
    const std::string token =
        encode({sample.schedule, outcome.kind, outcome.steps, landmark_of(outcome.checksum), case_.search});
    if (case_.program.lost_threads && outcome.timed) {
      findings_.notes.emplace_back(
          "This process has threads that were started outside the test, and Plait does not run those. If the "
          "test waits for one, start it inside the test.");
    }
    if (outcome.removed_files) {
      findings_.notes.emplace_back(
          "The execution's temporary files and new directories have been removed. To keep a file, write it "
          "to a directory that exists before the search.");
    }
    findings_.verdict = Verdict::failed;
    findings_.failure = {
        outcome.kind,    outcome.message, token,         case_.replay_command(pasteable(token)),
        sample.strategy, outcome.steps,   original_steps};
  }

  [[nodiscard]] std::string pasteable(const std::string& token) const {
    // A campaign has the token in a file of its corpus.
    if (token.size() <= kLongestPastedToken || case_.fuzzing != nullptr) return token;
    std::error_code ignored;
    std::string path = std::filesystem::temp_directory_path(ignored) / "plait-XXXXXX.token";
    const Descriptor file(mkostemps(path.data(), 6, O_CLOEXEC));
    return file && write_all(file.number(), token.data(), token.size()) ? path : token;
  }

  const Case& case_;
  const Options& options_;
  Findings& findings_;
};

}  // namespace

bool replays_in_place(const Options& options) {
  if (options.replay.size == 0) return false;
  return options.break_at.size != 0 || !read_file("/proc/self/status").contains("TracerPid:\t0\n");
}

Findings investigate(const Case& subject) {
  Findings findings;
  findings.subject = subject.subject;
  findings.strategy = view_of(subject.options.strategy);
  findings.seed = subject.options.seed;
  findings.hooks = subject.program.hooks;
  findings.notes = notes_on(subject.program);
  if (const std::vector<std::string>& files = subject.program.unhooked_sources; !files.empty()) {
    findings.notes.push_back(unseen_in(files) + ", and no memory order anywhere was taken for too weak.");
  }
  const auto start = std::chrono::steady_clock::now();
  try {
    const std::unique_ptr<Traffic> traffic = Traffic::load(subject.options);
    if (traffic != nullptr) findings.beyond.emplace();
    if (traffic != nullptr && !traffic->notice().empty()) findings.notes.push_back(traffic->notice());
    Investigation(subject, findings).run();
  } catch (const Error& error) {
    findings.verdict = Verdict::error;
    findings.error = error.what();
  }
  if (findings.seconds == 0)
    findings.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return findings;
}

}  // namespace plait
