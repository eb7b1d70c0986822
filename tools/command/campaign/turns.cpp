#include "campaign/turns.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace plait {
namespace {

// A test's slices double in length from the first to the second.
constexpr double kShortestSlice = 0.1;
constexpr double kLongestSlice = 5;
// A test whose last slice found something new gets this many times the usual share.
constexpr double kFavour = 4;
// A test that has left its recording in every execution of so many slices gets no more.
constexpr std::uint64_t kMostSlicesBeyond = 5;

// Every test gets one slice, however short the time.
bool wants_slice(const Entrant& test, const CampaignPlan& plan, double now) {
  const Tally& tally = test.ledger.tally();
  const bool may_stay_within = tally.error == kAllBeyond && test.slices < kMostSlicesBeyond;
  if (test.absent || (!tally.error.empty() && !may_stay_within)) return false;
  if (tally.verified != 0 && !test.ledger.has_failures()) return false;
  if (test.running > 0 && (!test.answered || plan.executions != 0)) return false;
  if (plan.executions != 0 && tally.executions >= plan.executions) return false;
  return test.slices == 0 || plan.seconds == 0 || now < plan.seconds;
}

double length_for(const Entrant& test, std::uint64_t rivals, const CampaignPlan& plan, double now) {
  const double usual =
      std::min(kShortestSlice * (1U << std::min<std::uint64_t>(test.slices, 16)), kLongestSlice);
  if (plan.seconds == 0) return std::max(usual, test.least_length);
  // Each test should have several turns before the end.
  const double share = plan.seconds * static_cast<double>(plan.jobs) / static_cast<double>(4 * rivals);
  const double wanted = std::max(std::min(usual, share), test.least_length);
  return std::max(std::min(wanted, plan.seconds - now), kShortestSlice / 2);
}

}  // namespace

void Entrant::begin_turn(double length) {
  ++slices;
  ++running;
  used += length;
}

void Entrant::end_turn(double length, double taken, bool paid) {
  --running;
  used += (taken / (paid ? kFavour : 1)) - length;
}

void Entrant::outgrow(double length) { least_length = std::max(least_length, 2 * length); }

Turn next_turn(std::list<Entrant>& tests, const CampaignPlan& plan, double now) {
  Entrant* next = nullptr;
  std::uint64_t rivals = 0;
  for (Entrant& test : tests) {
    if (!wants_slice(test, plan, now)) continue;
    ++rivals;
    if (next == nullptr || test.used < next->used) next = &test;
  }
  if (next == nullptr) return {};
  return {next, length_for(*next, rivals, plan, now)};
}

}  // namespace plait
