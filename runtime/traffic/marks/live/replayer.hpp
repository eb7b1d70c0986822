// Answers marks from the recording, for `plait traffic replay`, `classes` and `diff`. Only the entries that
// are being replayed are in memory.
#pragma once

#include <set>

#include "traffic/marks/catalog.hpp"
#include "traffic/marks/live/replayed_request.hpp"

namespace plait::marks {

class Replayer {
 public:
  // Throws Error.
  static Replayer& instance();
  // Settles the requests that are still open, if this process has had any.
  static void exit();

  void add_rules(const recording::RuleSet& more);

  bool open(api::Mark& mark);
  void begin(api::Mark& mark, Text arguments);
  void end(api::Mark& mark, bool threw, Text tape);
  void close(api::Mark& mark);
  void reject(api::Mark& mark, Text why);

  [[nodiscard]] std::size_t count_entries() const { return catalog_.size(); }
  [[nodiscard]] Text uri_of_entry(std::size_t number) const;
  void open_play(api::Play& play);
  static void end_play(api::Play& play);
  static void close_play(api::Play& play);

 private:
  Replayer();

  ReplayedRequest::Cast cast();
  ReplayedRequest& request_of_thread();
  ReplayedRequest* make_request(std::size_t number, bool played);
  ReplayedRequest* match_entry(const api::Mark& mark, Text arguments);
  [[nodiscard]] Question question_of(const Recorded& entry) const;
  void index_entries();

  // Those of the entries, each once.
  std::set<std::string> uris_;
  std::vector<const std::string*> uri_of_entry_;
  Catalog catalog_;
  Reporter reporter_;
  OpenRequests<ReplayedRequest> open_;

  std::mutex mutex_;
  std::shared_ptr<const recording::RuleSet> rules_;
  ReplayedRequest* outside_ = nullptr;
  // For the entries that the program makes by itself. The index is made again when rules or hooks are added.
  std::optional<Index> index_;
  std::size_t hooks_indexed_ = 0;
  OwnProgress progress_;
  std::size_t misses_ = 0;
};

}  // namespace plait::marks
