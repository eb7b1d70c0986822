// Records marks, for the command or for a program that has asked for it.
#pragma once

#include "support/random.hpp"
#include "traffic/marks/live/transcript.hpp"

namespace plait::marks {

class Recorder {
 public:
  static Recorder& instance();

  // Throws Error. Only one destination can be in use at a time.
  std::shared_ptr<Destination> start(const std::string& path, recording::Writer::Mode mode, double sample);
  // The entries that are under way are left out.
  void stop();
  // They hold for the requests that begin from now on.
  void add_rules(const recording::RuleSet& more);
  // Writes the entries that the process exits in the middle of.
  void exit();

  bool open(api::Mark& mark);
  static void begin(api::Mark& mark, Text arguments);
  static void end(api::Mark& mark, bool threw, Text tape);
  void close(api::Mark& mark);
  // One of the above has thrown.
  void give_up(api::Mark& mark, const char* why);

 private:
  Recorder();

  [[nodiscard]] bool is_sampled(Text uri) const;
  // Null if nothing is being recorded.
  Transcript* make_transcript(bool of_entry);
  void after_fork();

  // Its mutex guards the next three.
  OpenRequests<Transcript> open_;
  std::shared_ptr<Destination> destination_;
  std::shared_ptr<const recording::RuleSet> rules_;
  std::int64_t last_id_;
  std::atomic<double> sample_ = 0;
  // Calls outside any entry are all recorded if all entries are, and otherwise only while the program starts.
  std::atomic<bool> wants_outside_calls_ = false;
  std::atomic<bool> has_dropped_ = false;
};

}  // namespace plait::marks
