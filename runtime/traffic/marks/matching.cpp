#include "traffic/marks/matching.hpp"

#include <algorithm>
#include <cstring>

#include "support/hash.hpp"
#include "traffic/recording/comparison.hpp"

namespace plait::marks {
namespace {

// Stops when `found` returns true.
template <class Found>
void for_each_unused(const Progress& progress, std::size_t window, Found found) {
  const std::span<const std::uint8_t> used = progress.used;
  std::size_t at = 0;
  for (const std::size_t start : {std::size_t{0}, std::size_t{progress.last}}) {
    at = std::max(at, start);
    for (std::size_t count = 0; count < window && at < used.size(); ++count) {
      const void* next = std::memchr(&used[at], 0, used.size() - at);
      if (next == nullptr) return;
      at = static_cast<const std::uint8_t*>(next) - used.data();
      if (found(static_cast<std::uint32_t>(at++))) return;
    }
  }
}

}  // namespace

Question Question::through_rules(const Lens& lens, std::string_view uri, Json arguments) {
  return {lens.uri(uri), lens.through_rules(uri, "arguments", std::move(arguments))};
}

Question Question::through_hooks() const { return {uri, Lens::through_hooks(uri, "arguments", arguments)}; }

std::uint64_t Question::key() const {
  const std::string text = recording::to_text(arguments);
  return hash_bytes(text.data(), text.size(), hash_bytes(uri.data(), uri.size()));
}

bool Question::has_wildcards() const {
  return (uri + recording::to_text(arguments)).contains(recording::kRedacted);
}

bool Question::has_uri_of(const Question& asked) const { return recording::matches_redacted(uri, asked.uri); }

bool Question::answers(const Question& asked) const {
  return has_uri_of(asked) && recording::matches(arguments, asked.arguments);
}

void Index::add(const Question& recorded) {
  keys_.emplace_back(recorded.key(), keys_.size());
  has_wildcards_ = has_wildcards_ || recorded.has_wildcards();
}

void Index::seal() { std::ranges::sort(keys_); }

std::optional<std::uint32_t> Index::find_by_key(Progress& progress, std::uint64_t key) const {
  const std::size_t run = std::ranges::lower_bound(keys_, std::pair(key, 0U)) - keys_.begin();
  if (run == keys_.size()) return std::nullopt;
  for (std::uint32_t& skipped = progress.skipped[run]; run + skipped < keys_.size(); ++skipped) {
    const auto [its_key, number] = keys_[run + skipped];
    if (its_key != key) break;
    if (progress.used[number] == 0) return number;
  }
  return std::nullopt;
}

std::optional<std::uint32_t> Index::search(const Progress& progress, const Question& asked,
                                           std::size_t window, const Fetch& fetch) {
  std::optional<std::uint32_t> found;
  for_each_unused(progress, window, [&](std::uint32_t number) {
    if (const std::optional<Question> recorded = fetch(number); recorded && recorded->answers(asked))
      found = number;
    return found.has_value();
  });
  return found;
}

std::optional<std::uint32_t> Index::nearest(const Progress& progress, const Question& asked,
                                            std::size_t window,
                                            const std::function<Question(std::uint32_t)>& fetch) const {
  constexpr double kOtherUri = 1000;
  // A mark that is still unused is the likelier partner, even if a field or two differ.
  constexpr double kUsed = 2;
  std::vector<std::uint32_t> candidates;
  for_each_unused(progress, window, [&](std::uint32_t number) {
    candidates.push_back(number);
    return false;
  });
  const auto same = std::ranges::lower_bound(keys_, std::pair(asked.key(), 0U));
  if (same != keys_.end() && same->first == asked.key()) candidates.push_back(same->second);
  for (std::size_t back = 0; back <= progress.last && back < std::min(window, size()); ++back)
    candidates.push_back(progress.last - back);

  const auto best = recording::nearest(candidates, [&](std::uint32_t number) {
    const Question recorded = fetch(number);
    return (recorded.has_uri_of(asked)
                ? 0
                : kOtherUri + (4 * recording::distance_of_bytes(recorded.uri, asked.uri))) +
           recording::distance(recorded.arguments, asked.arguments) +
           (progress.used[number] != 0 ? kUsed : 0);
  });
  return best != candidates.end() ? std::optional(*best) : std::nullopt;
}

}  // namespace plait::marks
