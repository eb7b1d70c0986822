#include "controller/relocation.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <set>

#include "controller/rerun.hpp"
#include "controller/supervisor.hpp"
#include "controller/suppressions.hpp"
#include "options/table.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostGuesses = 100;
constexpr std::uint64_t kLooseExecutions = 200;
// Only a slow program takes this long.
constexpr std::chrono::seconds kLongestGuessing{2};

class Relocator {
 public:
  Relocator(const Token& token, const Case& subject) : token_(token), case_(subject) {}

  std::optional<Token> run() {
    // A site that is missing has left its decisions to others, so the schedule goes astray after it.
    bool fits = false;
    for (bool has_learnt = true; has_learnt && has_time();) {
      Token guess = with_sites(known_.refinements.accesses);
      guess.schedule.rules.checks_frames = true;
      const Rerun again = rerun({case_.program, guess.schedule, false, guess.landmark});
      fits = again.fits();
      has_learnt = refine(known_, again.outcome.wanted);
      if (std::optional<Token> found = try_with(known_.refinements.accesses)) return found;
    }
    if (!fits && has_time()) learn_nearby();
    return try_subsets();
  }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool has_time() const {
    return tried_.size() < kMostGuesses && Clock::now() < deadline_ && !was_interrupted();
  }

  // Code keeps its order, so each is suppressed like the old site of its rank.
  [[nodiscard]] Token with_sites(std::vector<Site> sites) const {
    Token token = token_;
    std::vector<Site>& old = token.schedule.rules.refinements.accesses;
    std::ranges::sort(old);
    std::ranges::sort(sites);
    for (const auto& [site, earlier] : std::views::zip(sites, old))
      site.benign = earlier.benign && sites.size() == old.size();
    old = std::move(sites);
    return token;
  }

  std::optional<Token> try_with(const std::vector<Site>& sites) {
    if (!tried_.insert(sites).second) return std::nullopt;
    // Otherwise nothing says which are suppressed.
    const std::vector<Site>& old = token_.schedule.rules.refinements.accesses;
    if (sites.size() != old.size() && std::ranges::any_of(old, &Site::benign)) return std::nullopt;
    Token guess = with_sites(sites);
    RerunPlan plan{case_.program, guess.schedule, false, guess.landmark};
    const Rerun again = rerun(plan);
    const Outcome& outcome = again.outcome;
    if (!again.fits() || !outcome.is_failure() || outcome.kind != guess.kind || outcome.steps != guess.steps)
      return std::nullopt;
    const Suppressions suppressions(std::string(view_of(case_.options.suppressions)));
    if (outcome.race_sites.empty() || suppressions.empty()) return guess;
    plan.trace_from = 0;
    return suppressions.cover(rerun(plan).trace) ? std::nullopt : std::optional(guess);
  }

  void learn_nearby() {
    SearchPlan plan{case_.program, case_.options, with_sites({}).schedule.rules};
    plan.nearby = &token_;
    plan.options.strategy = "random";
    plan.options.executions = kLooseExecutions;
    plan.options.time = std::chrono::duration<double>(kLongestGuessing).count() / 2;
    plan.options.jobs = 1;
    plan.rules.races = Races::explore;
    // A search of states has a bound that no execution is meant to reach.
    if (plan.rules.endless) plan.rules.max_steps = std::min(plan.rules.max_steps, 2 * token_.steps);
    refine(known_, supervise(plan, case_.subject).rules.refinements);
  }

  // As many as the token has, or fewer if some race has been mended. Those that were learnt first go first.
  std::optional<Token> try_subsets() {
    const std::vector<Site>& sites = known_.refinements.accesses;
    for (std::size_t count = std::min(sites.size(), token_.schedule.rules.refinements.accesses.size());
         count > 0; --count) {
      std::vector<char> is_taken(sites.size());
      std::fill_n(is_taken.begin(), count, 1);
      for (bool has_more = true; has_more && has_time();
           has_more = std::ranges::prev_permutation(is_taken).found) {
        std::vector<Site> taken;
        for (const auto& [site, takes] : std::views::zip(sites, is_taken)) {
          if (takes != 0) taken.push_back(site);
        }
        if (std::optional<Token> found = try_with(taken)) return found;
      }
    }
    return std::nullopt;
  }

  const Token& token_;
  const Case& case_;
  Rules known_;  // only for its sites
  std::set<std::vector<Site>> tried_;
  Clock::time_point deadline_ = Clock::now() + kLongestGuessing;
};

}  // namespace

std::optional<Token> relocate(const Token& token, const Case& subject) {
  return Relocator(token, subject).run();
}

}  // namespace plait
