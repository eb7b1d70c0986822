// Which test gets a campaign's next slice, and for how long. Times are in seconds.
#pragma once

#include <cstdint>
#include <list>

#include "campaign/campaign.hpp"
#include "campaign/ledger.hpp"

namespace plait {

// A test in a campaign.
struct Entrant {
  void begin_turn(double length);
  // `paid` says that the slice found something new.
  void end_turn(double length, double taken, bool paid);
  // A slice of this length was too short for any execution to end.
  void outgrow(double length);

  Ledger ledger;
  std::uint64_t slices = 0;
  std::uint64_t running = 0;
  std::uint64_t losses_in_a_row = 0;
  double used = 0;  // less for the slices that paid
  double least_length = 0;
  bool answered = false;  // it is a test of Plait's, and its old failures have been replayed
  bool absent = false;    // it is not one
};

struct Turn {
  Entrant* test = nullptr;  // null if none wants a slice now
  double length = 0;
};

// `now` counts from the start of the campaign.
Turn next_turn(std::list<Entrant>& tests, const CampaignPlan& plan, double now);

}  // namespace plait
