// One request in a replay on real threads, or all the calls outside any.
#pragma once

#include <memory>

#include "traffic/marks/call_sequence.hpp"
#include "traffic/marks/live/context.hpp"
#include "traffic/marks/live/open_requests.hpp"
#include "traffic/marks/live/reporter.hpp"
#include "traffic/marks/script.hpp"

namespace plait::marks {

[[noreturn]] void abandon_replay(const char* why);

// A Progress with memory of its own.
class OwnProgress {
 public:
  explicit OwnProgress(std::size_t size) : used_(size), skipped_(size), progress_{used_, skipped_} {}
  OwnProgress(const OwnProgress&) = delete;
  OwnProgress& operator=(const OwnProgress&) = delete;

  Progress& operator*() { return progress_; }
  Progress* operator->() { return &progress_; }

 private:
  std::vector<std::uint8_t> used_;
  std::vector<std::uint32_t> skipped_;
  Progress progress_;
};

class ReplayedRequest : public Request, public OpenRequest {
 public:
  // What a call's mark keeps: the recorded call that answers it, and the string of a miss.
  static constexpr int kAnswer = 1;
  static constexpr int kMessage = 2;

  struct Cast {
    Reporter& reporter;
    OpenRequests<ReplayedRequest>& open;
    std::shared_ptr<const recording::RuleSet> rules;
  };

  // `entry` is nothing for the calls outside any entry, and for an entry that the recording lacks.
  ReplayedRequest(Cast cast, std::int64_t number, std::optional<Recorded> entry, std::vector<Recorded> calls);
  ~ReplayedRequest() override;

  Trail* trail() override { return trail_.get(); }
  [[nodiscard]] const Recorded& entry() const { return *entry_; }

  // Its entry has been reported as a miss, and its calls need not be.
  void fall_silent() { is_silent_ = true; }
  void check_types(std::string_view signature);
  // Its entry cannot be run, for this reason.
  void give_up(const Finding& finding);
  void answer(api::Mark& mark, Text arguments);
  void reject(api::Mark& mark, Text why);
  // With `has_helpers`, other threads may yet make calls for it.
  void end(bool threw, Text tape, bool has_helpers);
  // Once nobody can make another call for it, or the process exits.
  void settle();

  // Its differences so far.
  [[nodiscard]] std::string report();

 private:
  void miss(api::Mark& mark, const Finding& finding);
  void check_order(std::uint32_t number);
  void add_locked(const Finding& finding);
  void add_unmade(bool aside);
  void settle_locked();

  Cast cast_;
  std::int64_t number_;
  std::optional<Recorded> entry_;
  Script script_;
  std::unique_ptr<Trail> trail_;

  std::mutex mutex_;
  OwnProgress progress_;
  std::vector<std::uint32_t> missed_;  // the calls that were nearest to a miss
  std::uint32_t latest_ = 0;           // call of the entry's own thread
  CallSequence sequence_;
  std::string report_;
  bool has_swapped_ = false;
  bool is_silent_ = false;
  bool has_ended_ = false;
  bool is_settled_ = false;
  bool was_cut_short_ = false;
};

}  // namespace plait::marks
