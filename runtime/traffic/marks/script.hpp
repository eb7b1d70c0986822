// The recorded calls of one entry, or those outside any, ready to answer. It never changes, so that
// executions can share it: what a replay has used is in its Progress.
#pragma once

#include "traffic/marks/findings.hpp"

namespace plait::marks {

class Script {
 public:
  struct Call {
    Recorded recorded;
    Question question;          // through the rules alone
    std::string reply;          // the tape of its outcome
    bool is_ambiguous = false;  // another has another outcome, and may differ from it only in a secret
  };

  Script(const Lens& lens, std::vector<Recorded> marks);

  [[nodiscard]] std::size_t size() const { return calls_.size(); }
  [[nodiscard]] const Call& operator[](std::size_t number) const { return calls_[number]; }
  // Whether two questions can want the same answer only if their keys are equal.
  [[nodiscard]] bool goes_by_keys() const { return !index_.has_wildcards() && hooks().comparing() == 0; }

  // `asked` has been through the rules and the hooks.
  [[nodiscard]] std::optional<std::uint32_t> find(Progress& progress, const Question& asked) const;
  [[nodiscard]] std::optional<std::uint32_t> nearest(const Progress& progress, const Question& asked) const;
  [[nodiscard]] Finding explain_miss(std::optional<std::uint32_t> nearest, const Question& asked,
                                     const api::Mark& mark) const;
  // Of the calls that the entry's own thread made, or of the others.
  [[nodiscard]] std::vector<Finding> unmade(const Progress& progress, bool aside) const;
  void answer(std::uint32_t number, api::Mark& mark) const;

 private:
  std::vector<Call> calls_;
  Index index_;
};

}  // namespace plait::marks
