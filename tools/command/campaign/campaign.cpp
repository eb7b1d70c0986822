#include "campaign/campaign.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <list>

#include "campaign/slice_process.hpp"
#include "campaign/turns.hpp"
#include "report/story/quantities.hpp"

namespace plait {
namespace {

// In seconds. Past its time a slice may still be shrinking a failure, or waiting out a stall.
constexpr double kPatience = 120;
constexpr double kPatienceAfterStop = 3;
// An exhaustive search begins anew in each slice, so it is given up once slices no longer grow.
constexpr std::uint64_t kExhaustingSlices = 7;
constexpr std::uint64_t kMostLossesInARow = 5;
constexpr int kTickMs = 20;

struct Slice {
  Entrant& test;
  SliceProcess process;
  double started = 0;
  double length = 0;
  bool tested = false;  // some execution of it ended
  bool paid = false;    // it found something new
};

class Campaign {
 public:
  Campaign(const CampaignPlan& plan, const Target& target, const CorpusFolder& corpus)
      : plan_(plan), target_(target), corpus_(corpus) {
    while (add_test() && !target.is_open_ended()) {
    }
  }

  void run(const volatile std::sig_atomic_t& stop) {
    std::optional<double> stopped_at;
    std::vector<Entrant*> ended;
    for (;;) {
      if (stop != 0 && !stopped_at) {
        stopped_at = now();
        for (Slice& slice : slices_) slice.process.child().signal(SIGINT);
      }
      while (!stopped_at && !is_rechecking_ && slices_.size() < plan_.jobs && start_slice()) {
      }
      // Only now, so that no core waits for the disk.
      for (Entrant* test : std::exchange(ended, {})) test->ledger.save();
      if (slices_.empty() && (stopped_at || !start_recheck())) return;
      wait_for_news();
      slices_.remove_if([&](Slice& slice) {
        const double limit =
            stopped_at ? *stopped_at + kPatienceAfterStop : slice.started + slice.length + kPatience;
        if (!has_ended(slice, limit, stopped_at.has_value())) return false;
        if (!slice.test.absent) ended.push_back(&slice.test);
        return true;
      });
      show_progress();
    }
  }

  CampaignSummary summary() {
    CampaignSummary summary{.seconds = now(), .notes = notes_};
    for (Entrant& test : tests_) {
      if (test.absent) continue;
      if (!test.ledger.trouble().empty()) test.ledger.save();
      if (!test.ledger.trouble().empty())
        summary.error = "The corpus is incomplete: " + test.ledger.trouble();
      summary.tests.push_back(test.ledger.standing());
    }
    if (started_ > 0) {
      summary.notes.push_back(fmt::format("{}, with seeds from {} to {}.", counted(started_, "slice"),
                                          plan_.first_seed, seed_of(started_ - 1)));
    }
    return summary;
  }

 private:
  [[nodiscard]] double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  static std::uint64_t milliseconds(double seconds) { return static_cast<std::uint64_t>(seconds * 1000); }
  [[nodiscard]] std::uint64_t seed_of(std::uint64_t slice) const {
    return plan_.first_seed + (slice * plan_.seed_step);
  }

  bool add_test() {
    const std::optional<std::string> name = target_.test(tests_.size());
    if (name) tests_.push_back({Ledger(corpus_, {*name, plan_.id, target_.build(), date_})});
    return name.has_value();
  }

  bool start_slice() {
    const auto [next, length] = next_turn(tests_, plan_, now());
    if (next == nullptr) return false;
    const SliceOrder order{
        .seed = seed_of(started_++),
        .milliseconds = milliseconds(length),
        .executions = plan_.executions != 0 ? plan_.executions - next->ledger.tally().executions : 0,
        .exhausts =
            next->slices < kExhaustingSlices && (!next->answered || !next->ledger.has_failures()) ? 1 : 0,
        .rechecks = next->answered ? 0 : 1};
    slices_.push_back({*next, {target_, next->ledger.test(), order, next->ledger.briefing()}, now(), length});
    next->begin_turn(length);
    return true;
  }

  // Slices that run at once may collide on a file or a socket's name, and fail for that alone. So at the end
  // each test's failures are replayed with no other running.
  bool start_recheck() {
    if (!std::exchange(is_rechecking_, true) && plan_.jobs > 1) {
      for (Entrant& test : tests_) {
        if (!test.absent && test.ledger.has_failures()) to_recheck_.push_back(&test);
      }
    }
    if (to_recheck_.empty()) return false;
    Entrant& test = *to_recheck_.back();
    to_recheck_.pop_back();
    slices_.push_back({test, {target_, test.ledger.test(), {.rechecks = 1}, test.ledger.briefing()}, now()});
    test.begin_turn(0);
    return true;
  }

  void wait_for_news() const {
    std::vector<pollfd> sources;
    sources.reserve(slices_.size());
    for (const Slice& slice : slices_) sources.push_back({slice.process.descriptor(), POLLIN, 0});
    poll(sources.data(), sources.size(), kTickMs);
    // A pipe closes a moment before its process can be reaped.
    if (std::ranges::any_of(sources, [](const pollfd& source) { return source.revents == POLLHUP; }))
      poll(nullptr, 0, 1);
  }

  bool has_ended(Slice& slice, double limit, bool stopping) {
    Entrant& test = slice.test;
    Child& child = slice.process.child();
    const bool is_overdue = now() > limit;
    if (is_overdue) child.signal(SIGKILL);
    const std::optional<int> status = is_overdue ? child.wait() : child.status();
    const std::size_t stale = test.ledger.tally().stale.size();
    for (CorpusEntry& entry : slice.process.take_news()) {
      const Tally* tally = std::get_if<Tally>(&entry);
      const bool is_first = tally != nullptr && !std::exchange(test.answered, true);
      if (is_first && target_.is_open_ended()) add_test();
      slice.tested |= tally != nullptr && tally->executions != 0;
      slice.paid |= test.ledger.take(std::move(entry), milliseconds(now()));
    }
    if (is_rechecking_ && test.ledger.tally().stale.size() > stale) {
      test.ledger.tally().error =
          "A failure did not replay once no other slice was running. If the test has a fixed name for "
          "a file or a socket, give --jobs 1.";
    }
    if (!status) return false;
    const double seconds = now() - slice.started;
    test.end_turn(slice.length, seconds, slice.paid);
    if (*status == 0 && !slice.tested) test.outgrow(slice.length);
    test.ledger.tally().milliseconds += milliseconds(seconds);
    if (stopping) return true;
    const bool was_killed = WIFSIGNALED(*status) && WTERMSIG(*status) == SIGKILL && !is_overdue;
    if (*status != 0 && !was_killed && slice.process.has_searched_to_its_end()) {
      test.ledger.tally().error =
          "The program fails outside this test.\n" + cause_of(*status, child.output());
    } else {
      judge(test, *status, child.output());
    }
    return true;
  }

  // A process that fails for no fault of the test's is noted, and the test gets another slice.
  void judge(Entrant& test, int status, const std::string& output) {
    if (test.answered && status == 0) {
      test.losses_in_a_row = 0;
      return;
    }
    if (test.answered && WIFEXITED(status) && WEXITSTATUS(status) == SliceOrder::kSkipped) {
      test.absent = true;
      notes_.push_back(test.ledger.test() + " skips itself, and was left out.");
      return;
    }
    const std::string cause = cause_of(status, output);
    const bool never_began = !test.answered && WIFEXITED(status);
    // A program with searches of its own may exit as it likes when it has made the last one.
    const bool is_past_the_last = target_.is_open_ended() && &test != &tests_.front();
    Tally& tally = test.ledger.tally();
    if (never_began && !target_.is_plain() && (status == 0 || is_past_the_last)) {
      test.absent = true;
      if (!target_.is_open_ended())
        notes_.push_back(test.ledger.test() + " began no search, and was left out.");
    } else if ((never_began && cause != kKilledWorker) || ++test.losses_in_a_row == kMostLossesInARow) {
      tally.error = cause;
    } else {
      ++tally.lost_slices;
      warn(fmt::format("A slice of {} was lost, and the campaign goes on. {}", test.ledger.test(), cause));
    }
  }

  // The gaps grow, so that a night's campaign leaves a page of lines.
  void show_progress() {
    if (now() < next_progress_) return;
    next_progress_ = now() + std::clamp(now() / 2, 10.0, 600.0);
    std::uint64_t executions = 0;
    for (const Entrant& test : tests_) executions += test.ledger.tally().executions;
    warn(fmt::format("{}: {}, seed {}", duration(now()), counted(executions, "execution"),
                     seed_of(started_ - 1)));
  }

  const CampaignPlan& plan_;
  const Target& target_;
  const CorpusFolder& corpus_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t date_ = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  std::list<Entrant> tests_;
  std::list<Slice> slices_;
  std::vector<std::string> notes_;
  std::vector<Entrant*> to_recheck_;
  bool is_rechecking_ = false;
  std::uint64_t started_ = 0;
  double next_progress_ = 10;
};

}  // namespace

CampaignSummary run_campaign(const CampaignPlan& plan, const Target& target, const CorpusFolder& corpus,
                             const volatile std::sig_atomic_t& stop) {
  Campaign campaign(plan, target, corpus);
  campaign.run(stop);
  return campaign.summary();
}

}  // namespace plait
