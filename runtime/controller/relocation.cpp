#include "controller/relocation.hpp"

#include <algorithm>
#include <ranges>

#include "controller/rerun.hpp"
#include "controller/rules.hpp"
#include "controller/supervisor.hpp"

namespace plait {
namespace {

constexpr int kMostGuesses = 200;

// One like that which found the token learns of the same sites, in the same order.
SearchResult search_for_sites(Rules rules, Races races, const Program& program, Options options,
                              const std::string& subject) {
  options.seed = rules.seed;
  options.endless = rules.endless;
  options.strategy = "auto";
  options.executions = 0;
  options.time = 0;
  options.jobs = 1;
  // A search of states has another bound.
  if (std::exchange(rules.canonical, false)) rules.max_steps = rules_of(options).max_steps;
  rules.races = races;
  rules.refinements = {};
  return supervise({program, options, rules}, subject);
}

// Code keeps its order, so each takes the place of the old site of its rank.
Token with_sites(Token token, std::vector<Site> sites) {
  std::vector<Site>& old = token.schedule.rules.refinements.accesses;
  std::ranges::sort(old);
  std::ranges::sort(sites);
  for (const auto& [site, earlier] : std::views::zip(sites, old)) site.benign = earlier.benign;
  old = std::move(sites);
  return token;
}

bool fails_as_before(const Token& token, const Program& program) {
  const Rerun again = rerun({program, token.schedule, false, token.landmark});
  return again.fits() && again.outcome.is_failure() && again.outcome.kind == token.kind;
}

// Tries as many of them as the token has, beginning with the first.
std::optional<Token> try_among(const std::vector<Site>& sites, const Token& token, const Program& program) {
  const std::size_t count = token.schedule.rules.refinements.accesses.size();
  if (sites.size() < count) return std::nullopt;
  std::vector<char> is_taken(sites.size());
  std::fill_n(is_taken.begin(), count, 1);
  for (int left = kMostGuesses; left > 0 && !was_interrupted(); --left) {
    std::vector<Site> taken;
    for (const auto& [site, takes] : std::views::zip(sites, is_taken)) {
      if (takes != 0) taken.push_back(site);
    }
    if (Token guess = with_sites(token, std::move(taken)); fails_as_before(guess, program)) return guess;
    if (!std::ranges::prev_permutation(is_taken).found) break;
  }
  return std::nullopt;
}

}  // namespace

Relocation relocate(const Token& token, const Program& program, Options options, const std::string& subject) {
  const Rules& rules = token.schedule.rules;
  Relocation relocation;
  // The first may stop at some race before it has seen all the sites.
  for (const Races races : {rules.races, Races::explore}) {
    const SearchResult result = search_for_sites(rules, races, program, options, subject);
    const std::vector<Site>& sites = result.rules.refinements.accesses;
    relocation.token = try_among(sites, token, program);
    if (relocation.token || !result.found) break;
    const auto is_known = [&](Site site) {
      return std::ranges::contains(rules.refinements.accesses, site.offset, &Site::offset);
    };
    relocation.is_stale |=
        result.found->outcome.kind == token.kind && !sites.empty() && std::ranges::none_of(sites, is_known);
    if (result.found->outcome.kind != FailureKind::data_race) break;
  }
  return relocation;
}

}  // namespace plait
