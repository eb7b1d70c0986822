#include "detectors/linearization.hpp"

#include <algorithm>
#include <span>

#include "execution/execution.hpp"

namespace plait {
namespace {

using detail::Answer;
using detail::CallHistory;
using Entry = CallHistory::Entry;

bool is_blocked(const Entry& entry) { return entry.answer.type == Answer::Type::blocked; }

class Linearizer {
 public:
  Linearizer(Execution& execution, const CallHistory& history, const detail::SequentialModel& model)
      : execution_(execution), model_(model) {
    for (const Entry& entry : std::span(history.entries, history.count)) {
      if (!entry.call.may_fail || !entry.answer.is_refusal()) order_[count_++] = &entry;
    }
    // Calls mostly take effect in the order in which they end, so the first try mostly succeeds.
    std::ranges::sort(rest(0), {},
                      [](const Entry* entry) { return is_blocked(*entry) ? ~0U : entry->ended; });
  }

  // The first `placed` calls of the order agree with the model, and the others are sorted by their ends.
  bool extend(std::size_t placed) {
    const std::span<const Entry*> left = rest(placed);
    if (left.empty() || is_blocked(*left.front()))
      return std::ranges::all_of(left, [&](const Entry* entry) { return agrees(placed, *entry); });
    const std::uint32_t first_end = left.front()->ended;
    for (auto next = left.begin(); next != left.end() && !is_blocked(**next); ++next) {
      if ((*next)->began > first_end || !agrees(placed, **next)) continue;
      std::rotate(left.begin(), next, next + 1);
      if (extend(placed + 1)) return true;
      std::rotate(left.begin(), left.begin() + 1, next + 1);
      is_current_ = false;
    }
    return false;
  }

 private:
  std::span<const Entry*> rest(std::size_t placed) { return {order_ + placed, order_ + count_}; }

  Answer apply(const Entry& entry) {
    execution_.charge(1);
    // The watchdog then times one call, and not the whole search.
    execution_.stage().journal.beat();
    return model_.apply(model_.context, entry.call);
  }

  bool agrees(std::size_t placed, const Entry& entry) {
    if (!is_current_) {
      model_.restart(model_.context);
      for (const Entry* earlier : std::span(order_, placed)) apply(*earlier);
    }
    const Answer answer = apply(entry);
    const bool same = answer.type == entry.answer.type && answer.bits == entry.answer.bits;
    is_current_ = same || answer.type == Answer::Type::blocked;
    return same;
  }

  Execution& execution_;
  const detail::SequentialModel& model_;
  const Entry* order_[CallHistory::kMostCalls] = {};
  std::size_t count_ = 0;
  bool is_current_ = false;  // the model has had exactly the calls that are placed
};

}  // namespace

bool is_linearizable(Execution& execution, const CallHistory& history, const detail::SequentialModel& model) {
  execution.attachments.runs_model = true;
  const bool found = Linearizer(execution, history, model).extend(0);
  model.discard(model.context);
  execution.attachments.runs_model = false;
  return found;
}

}  // namespace plait
