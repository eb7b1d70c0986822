// The strings that have been redacted somewhere in a request, to be taken out of its other texts.
#pragma once

#include <algorithm>
#include <set>
#include <string>

#include "traffic/recording/rule_set.hpp"

namespace plait::marks {

class Secrets {
 public:
  [[nodiscard]] bool empty() const { return known_.empty(); }

  void add(std::string secret) {
    if (secret.size() >= kShortest && known_.size() < kMost && !recording::kRedacted.contains(secret))
      known_.insert(std::move(secret));
  }

  // Secrets that overlap go as one.
  void take_out_of(std::string& text) const {
    std::string out;
    std::size_t done = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const std::size_t size = longest_at_start_of(std::string_view(text).substr(at));
      if (size == 0) continue;
      if (at >= done) out.append(text, done, at - done).append(recording::kRedacted);
      done = std::max(done, at + size);
    }
    if (done != 0) text = out.append(text, done);
  }

 private:
  // A shorter string turns up by chance in too many others.
  static constexpr std::size_t kShortest = 4;
  // A thread may work for one request for ever.
  static constexpr std::size_t kMost = 100'000;

  // A secret that the text begins with also begins all those between it and the text in sorted order.
  [[nodiscard]] std::size_t longest_at_start_of(std::string_view text) const {
    while (text.size() >= kShortest) {
      const auto after = known_.upper_bound(text);
      if (after == known_.begin()) break;
      const std::string& secret = *std::prev(after);
      if (text.starts_with(secret)) return secret.size();
      text = {text.begin(), std::ranges::mismatch(text, secret).in1};
    }
    return 0;
  }

  std::set<std::string, std::less<>> known_;
};

}  // namespace plait::marks
