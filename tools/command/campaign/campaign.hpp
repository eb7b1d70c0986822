// Shares a campaign's time among tests, in slices: short searches, each in a fresh process. So memory cannot
// build up, and a process that is killed takes only seconds of work with it.
#pragma once

#include <csignal>

#include "campaign/summary.hpp"
#include "campaign/target.hpp"

namespace plait {

struct CampaignPlan {
  double seconds = 0;            // 0 for no limit
  std::uint64_t executions = 0;  // of each test; 0 for no limit
  std::uint64_t jobs = 1;
  std::uint64_t first_seed = 0;
  std::uint64_t seed_step = 1;
  std::uint64_t id = 0;
};

// Ends early, and in good order, once `stop` is not 0.
CampaignSummary run_campaign(const CampaignPlan& plan, const Target& target, const CorpusFolder& corpus,
                             const volatile std::sig_atomic_t& stop);

}  // namespace plait
