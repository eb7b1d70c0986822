#include "controller/strategies.hpp"

#include "options/table.hpp"
#include "strategies/bounded_dfs.hpp"
#include "strategies/guided.hpp"
#include "strategies/habits.hpp"
#include "strategies/lock_cycles.hpp"
#include "strategies/pct.hpp"
#include "strategies/places.hpp"
#include "strategies/portfolio.hpp"
#include "strategies/pos.hpp"
#include "strategies/reduced_dfs.hpp"
#include "strategies/surw.hpp"
#include "strategies/uniform.hpp"

namespace plait {
namespace {

// The reduction cannot see threads affect each other through files or the C library's own state, as in
// rand(). These few unreduced executions before `verified` catch most of that.
constexpr std::uint64_t kCrossChecks = 64;

using Members = std::vector<Portfolio::Member>;

template <class Kind, class... Arguments>
Kind& add(Members& members, double weight, Arguments... arguments) {
  members.push_back({std::make_unique<Kind>(arguments...), [weight] { return weight; }});
  return static_cast<Kind&>(*members.back().strategy);
}

// The reduced search finishes soonest, but stays near the end of its first execution for a long time. The
// bounded one gets a little of the work, and all of it if the program turns out to be endless.
std::unique_ptr<Strategy> make_dfs(const Options& options, Share share) {
  if (options.preemptions != Options::kUnbounded || options.delays != Options::kUnbounded) {
    return std::make_unique<BoundedDfs>(options.preemptions, options.delays, share);
  }
  Members members;
  add<ReducedDfs>(members, 16, share);
  members.back().head_start = 1e6;
  add<BoundedDfs>(members, 1, BoundedDfs::kUnbounded, BoundedDfs::kUnbounded, share);
  return std::make_unique<Portfolio>("dfs", std::move(members), [] { return true; }, 0);
}

std::unique_ptr<Strategy> make_auto(std::uint64_t seed, bool exhausts,
                                    std::function<bool()> sees_everything) {
  Members members;
  if (exhausts) {
    const ReducedDfs& dfs = add<ReducedDfs>(members, 0);
    members.back().head_start = 10'000;
    // It gets most of the work while the end is in sight.
    members.back().weight = [&dfs, executions = 0.0, weight = 4.0]() mutable {
      if (static_cast<std::uint64_t>(++executions) % 64 == 0)
        weight = executions < 1e6 * dfs.progress().value_or(0) ? 24 : 1;
      return weight;
    };
  }
  add<Habits>(members, 4, mix(seed, 1));
  add<Places>(members, 4, mix(seed, 2));
  add<Uniform>(members, 1, mix(seed, 3));
  add<Pct>(members, 2, mix(seed, 4), 0, 0);
  add<Pos>(members, 2, mix(seed, 5));
  add<Surw>(members, 1, mix(seed, 6));
  add<Guided>(members, 3, mix(seed, 7));
  const LockCycles& cycles = add<LockCycles>(members, 0, mix(seed, 8));
  members.back().weight = [&cycles] { return cycles.has_cycle() ? 4 : 0.25; };
  if (exhausts) add<BoundedDfs>(members, 0.5, BoundedDfs::kUnbounded, BoundedDfs::kUnbounded);
  return std::make_unique<Portfolio>("auto", std::move(members), std::move(sees_everything), kCrossChecks);
}

}  // namespace

std::unique_ptr<Strategy> make_strategy(const Options& options, std::uint64_t worker,
                                        std::function<bool()> sees_everything) {
  const std::string_view name = view_of(options.strategy);
  const std::uint64_t seed = mix(options.seed, worker);
  if (name == "random") return std::make_unique<Uniform>(seed);
  if (name == "pct") return std::make_unique<Pct>(seed, options.depth, options.length);
  if (name == "pos") return std::make_unique<Pos>(seed);
  if (name == "surw") return std::make_unique<Surw>(seed);
  if (name == "guided") return std::make_unique<Guided>(seed);
  if (name == "dfs" || name == "states") return make_dfs(options, {worker, options.jobs});
  return make_auto(seed, worker == 0, std::move(sees_everything));
}

}  // namespace plait
