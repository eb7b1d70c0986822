#include "traffic/wire/matcher.hpp"

#include <algorithm>

namespace plait::wire {
namespace {

// Rules are applied afresh to about this much of a long request.
constexpr std::size_t kLongestRaw = 1 << 16;

}  // namespace

Matcher::Matcher(Player& player, const recording::RuleSet& rules, Index connection)
    : player_(player),
      transcript_(player.transcript()),
      rules_(rules),
      peer_(transcript_.connections[connection].peer),
      next_(transcript_.connections[connection].first),
      heard_(&player.memory()),
      raw_(&player.memory()) {}

void Matcher::hear(std::string_view bytes) {
  if (!has_rest()) {
    heard_.clear();
    raw_.clear();
    settled_ = taken_ = 0;
  }
  const Peer& peer = transcript_.peers[peer_];
  // Without the rule that redacted a request, only its whole can tell.
  may_change_ = !peer.redacted.empty() && !rules_.redacts(peer.uri);
  if (peer.is_masked) {
    raw_ += bytes;
    mask();
  } else {
    heard_ += bytes;
  }
}

void Matcher::mask() {
  const std::string& uri = transcript_.peers[peer_].uri;
  const std::size_t finished =
      std::min(rules_.unfinished_secret(uri, raw_), rules_.unfinished_ignored(uri, raw_));
  may_change_ |= finished < raw_.size();
  agreed_ = std::min(agreed_, settled_ - std::min(settled_, taken_));
  heard_.resize(settled_);
  if (raw_.size() > kLongestRaw) {
    heard_ += rules_.mask_bytes(uri, std::string_view(raw_).substr(0, finished));
    raw_.erase(0, finished);
    settled_ = heard_.size();
  }
  if (!raw_.empty()) heard_ += rules_.mask_bytes(uri, raw_);
  taken_ = std::min(taken_, heard_.size());
}

const Exchange* Matcher::expected() const {
  return next_ != kNone && !player_.is_used(next_) ? &transcript_.exchanges[next_] : nullptr;
}

// Compares only what is new, so that a long request costs no more than its length.
bool Matcher::still_awaits() {
  if (awaited_ == kNone) return false;
  const std::string_view request = transcript_.twins[awaited_].request;
  if (rest().size() >= request.size() || !request.substr(agreed_).starts_with(rest().substr(agreed_)))
    return false;
  agreed_ = rest().size();
  return true;
}

Index Matcher::take(bool is_all) {
  if (!has_rest() || (!is_all && still_awaits())) return kNone;
  awaited_ = kNone;
  agreed_ = 0;
  if (const Exchange* next = expected(); next != nullptr && !next->request.empty()) {
    if (rest().starts_with(next->request)) return take(next->twins, next->request.size());
    if (!is_all && next->request.starts_with(rest())) awaited_ = next->twins;
  }
  const Index whole = longest_whole();
  // A request that Plait can frame is not the beginning of another.
  const bool fits =
      whole != kNone && in_this_context(whole) != kNone &&
      (awaited_ == kNone || transcript_.exchanges[in_this_context(whole)].effect != Effect::unknown);
  if (!fits && !is_all && awaited_ == kNone) awaited_ = shortest_unfinished();
  if (whole != kNone && (fits || awaited_ == kNone))
    return take(whole, transcript_.twins[whole].request.size());
  const Index redacted = awaited_ == kNone ? redacted_match() : kNone;
  return redacted != kNone ? take(redacted, rest().size()) : kNone;
}

Index Matcher::take(Index twins, std::size_t size) {
  taken_ += size;
  awaited_ = kNone;
  const Exchange* next = expected();
  const bool keeps_to_it =
      next != nullptr && next->twins == twins &&
      (player_.manner().keeps_to_connections || transcript_.twins[twins].differ_in_secrets);
  Index chosen = keeps_to_it ? next_ : player_.repeatable(twins);
  if (chosen == kNone) chosen = in_this_context(twins);
  if (chosen == kNone) {
    chosen = player_.first_unused(transcript_.twins[twins].list);
    player_.note_other_context(chosen);
  }
  follow(chosen);
  return chosen;
}

Index Matcher::take_end() {
  const Exchange* next = expected();
  return next != nullptr && next->request == kEndOfSending ? take(next->twins, 0) : kNone;
}

void Matcher::follow(Index exchange) {
  next_ = transcript_.exchanges[exchange].next;
  context_.add(transcript_.exchanges[exchange]);
}

Index Matcher::in_this_context(Index twins) {
  return std::min({player_.first_unused(transcript_.find_in_context(twins, context_.session)),
                   player_.first_unused(transcript_.find_in_context(twins, context_.history)),
                   player_.repeatable(twins)});
}

bool Matcher::is_available(Index twins) {
  return player_.first_unused(transcript_.twins[twins].list) != kNone || player_.repeatable(twins) != kNone;
}

// Of the requests that the rest begins with. One that was recorded in this context comes first.
Index Matcher::longest_whole() {
  const std::vector<Index>& sorted = transcript_.peers[peer_].twins;
  const auto request_of = [&](Index twins) { return transcript_.twins[twins].request; };
  Index longest = kNone;
  for (std::string_view text = rest(); !text.empty();) {
    const auto after = std::ranges::upper_bound(sorted, text, {}, request_of);
    if (after == sorted.begin()) break;
    const std::string_view request = request_of(after[-1]);
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(request, text).in1 - request.begin());
    if (same == request.size() && is_available(after[-1])) {
      if (in_this_context(after[-1]) != kNone) return after[-1];
      if (longest == kNone) longest = after[-1];
    }
    text = text.substr(0, same == request.size() ? same - 1 : same);
  }
  return longest;
}

Index Matcher::shortest_unfinished() {
  const std::vector<Index>& sorted = transcript_.peers[peer_].twins;
  const auto request_of = [&](Index twins) { return transcript_.twins[twins].request; };
  for (auto at = std::ranges::upper_bound(sorted, rest(), {}, request_of);
       at != sorted.end() && request_of(*at).starts_with(rest()); ++at) {
    if (is_available(*at)) return *at;
  }
  return kNone;
}

Index Matcher::redacted_match() {
  const auto matches = [&](Index twins) {
    return is_available(twins) && recording::matches_redacted(transcript_.twins[twins].request, rest());
  };
  if (const Exchange* next = expected(); next != nullptr && next->twins != kNone && matches(next->twins))
    return next->twins;
  const std::vector<Index>& redacted = transcript_.peers[peer_].redacted;
  const auto found = std::ranges::find_if(redacted, matches);
  return found != redacted.end() ? *found : kNone;
}

Nanoseconds Matcher::time_to_finish() const {
  if (awaited_ == kNone) return expected() != nullptr ? expected()->took : 0;
  const Index exchange = player_.first_unused(transcript_.twins[awaited_].list);
  return exchange != kNone ? transcript_.exchanges[exchange].took : 0;
}

void Matcher::give_up() {
  player_.miss_request(peer_, rest(), expected() != nullptr ? next_ : kNone);
  taken_ = heard_.size();
  awaited_ = kNone;
}

}  // namespace plait::wire
