// The records of one request. They are written together when its entry ends, so that a request costs one
// system call, and so that a secret that any of them reveals can be taken out of all.
#pragma once

#include <memory>
#include <mutex>

#include "traffic/marks/live/context.hpp"
#include "traffic/marks/live/destination.hpp"
#include "traffic/marks/live/open_requests.hpp"
#include "traffic/marks/live/secrets.hpp"

namespace plait::marks {

// The line of a mark, while it is being made.
class Draft {
 public:
  // These throw Error for a value that is too deep.
  void begin(const api::Mark& mark, std::int64_t id, bool aside, Text arguments);
  void end(bool threw, Text tape);

  [[nodiscard]] bool has_begun() const { return !text_.empty(); }
  [[nodiscard]] std::string_view line();

 private:
  void append(Text tape, bool is_replayed);

  std::string text_;
  bool is_entry_ = false;
};

class Transcript : public Request, public OpenRequest {
 public:
  // With the id kOutside, each call is written at once.
  Transcript(std::shared_ptr<Destination> destination, std::shared_ptr<const recording::RuleSet> rules,
             std::int64_t id);

  [[nodiscard]] std::int64_t id() const { return id_; }

  void begin_entry(const api::Mark& mark, Text arguments);
  void end_entry(bool threw, Text tape);
  void add_call(std::string_view uri, Draft& call);
  [[nodiscard]] bool redacts(std::string_view uri) const;
  // Of a mark that is not to be written.
  void learn_secrets(std::string_view uri, const Draft& mark);
  // Writes the entry, whether or not it has ended. Later calls are written as they come.
  void close();
  // Recording stops, so its later calls would be missing.
  void discard();
  // In the child of a fork, whose parent writes what there is so far.
  void leave_to_parent();

 private:
  void add(std::string_view uri, std::string_view line);
  void add_only_secrets(std::string_view uri, Draft mark);
  void take_out_secrets();
  void write();

  std::shared_ptr<Destination> destination_;
  std::shared_ptr<const recording::RuleSet> rules_;
  std::int64_t id_;
  std::mutex mutex_;
  std::string uri_;
  Draft entry_;
  std::string lines_;
  Secrets secrets_;
  bool is_closed_;
  bool is_discarded_ = false;
};

}  // namespace plait::marks
