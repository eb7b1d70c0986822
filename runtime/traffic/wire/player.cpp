#include "traffic/wire/player.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "traffic/recording/comparison.hpp"

namespace plait::wire {
namespace {

constexpr std::size_t kQuotedBytes = 120;

}  // namespace

std::string in_quotes(std::string_view bytes) {
  return recording::abbreviate(bytes.substr(0, 2 * kQuotedBytes), kQuotedBytes);
}

std::pair<std::string, std::string> quoted_where_they_part(std::string_view one, std::string_view other) {
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  const std::size_t skipped = same > kQuotedBytes / 2 ? same - (kQuotedBytes / 4) : 0;
  const auto show = [&](std::string_view bytes) {
    if (bytes.empty()) return std::string("nothing");
    return (skipped != 0 ? fmt::format("from byte {}: ", skipped) : "") + in_quotes(bytes.substr(skipped));
  };
  return {show(one), show(other)};
}

Player::Player(const Transcript& transcript, Manner manner, std::pmr::memory_resource& memory)
    : transcript_(transcript),
      manner_(manner),
      memory_(memory),
      used_(transcript.exchanges.size(), false, &memory),
      connected_(transcript.connections.size(), false, &memory),
      cursors_(transcript.lists.size(), &memory),
      spare_connections_(&memory),
      spare_exchanges_(&memory),
      lookups_(&memory),
      troubles_(&memory),
      missed_(&memory) {}

Index Player::first_not_in(const std::pmr::vector<bool>& used, Index list) {
  if (list == kNone) return kNone;
  const std::vector<Index>& members = transcript_.lists[list];
  Index& cursor = cursors_[list];
  while (cursor < members.size() && used[members[cursor]]) ++cursor;
  return cursor < members.size() ? members[cursor] : kNone;
}

Index Player::first_unused(Index list) { return first_not_in(used_, list); }

Index Player::connect(std::string_view peer, std::string_view opener) {
  const Index known = transcript_.find_peer(peer);
  if (known == kNone) {
    const auto other = recording::nearest(
        transcript_.peers, [&](const Peer& one) { return recording::distance_of_bytes(one.uri, peer); });
    add_trouble(Trouble::Kind::unmatched,
                fmt::format("The program connects to {}, which the recording never did.{}", peer,
                            other == transcript_.peers.end() ? "" : "\n  nearest recorded: " + other->uri));
    return kNone;
  }
  const auto spare = std::ranges::find(spare_connections_, known,
                                       [&](Index one) { return transcript_.connections[one].peer; });
  if (spare != spare_connections_.end()) {
    const Index again = *spare;
    spare_connections_.erase(spare);
    return again;
  }
  const Index all = transcript_.peers[known].connections;
  Index chosen = manner_.keeps_to_connections || transcript_.peers[known].has_several_users
                     ? first_not_in(connected_, transcript_.find_opened_by(known, opener))
                     : kNone;
  if (chosen == kNone) chosen = first_not_in(connected_, all);
  if (chosen != kNone) {
    connected_[chosen] = true;
  } else {
    add_trouble(Trouble::Kind::unmatched,
                fmt::format("The program connects to {} once more than the recording, which has {}.", peer,
                            transcript_.lists[all].size()));
  }
  return chosen;
}

void Player::allow_again(Index connection, Index exchange) {
  spare_connections_.push_back(connection);
  const auto allow = [&](Index number) { spare_exchanges_.push_back(number); };
  if (exchange != kNone) {
    const Effect effect = transcript_.exchanges[exchange].effect;
    if (effect != Effect::write && effect != Effect::unknown) allow(exchange);
  }
  // A new connection begins as the old one did.
  for (Index number = transcript_.connections[connection].first; number != kNone;
       number = transcript_.exchanges[number].next) {
    const Effect effect = transcript_.exchanges[number].effect;
    if (effect != Effect::none && effect != Effect::session) break;
    allow(number);
  }
}

Index Player::repeatable(Index twins) const {
  const auto spare =
      std::ranges::find(spare_exchanges_, twins, [&](Index one) { return transcript_.exchanges[one].twins; });
  return spare != spare_exchanges_.end() ? *spare : kNone;
}

const std::string* Player::look_up(std::string_view query) {
  const auto known = transcript_.lookups.find(query);
  if (known == transcript_.lookups.end()) return nullptr;
  const Answers& answers = known->second;
  // Whether a name is looked up again often depends on a cache, so the last answer stays good.
  return &answers[std::min(lookups_[&answers]++, answers.size() - 1)];
}

void Player::miss_lookup(std::string_view query) {
  const auto other = recording::nearest(
      transcript_.lookups, [&](const auto& one) { return recording::distance_of_bytes(one.first, query); });
  add_trouble(
      Trouble::Kind::unmatched,
      fmt::format(
          "The program makes a look-up that the recording does not have.\n  now:              {}{}",
          in_quotes(query),
          other == transcript_.lookups.end() ? "" : "\n  nearest recorded: " + in_quotes(other->first)));
}

Index Player::awaited_by(Index exchange, const Piece& piece) {
  const Exchange& own = transcript_.exchanges[exchange];
  for (const Index list : own.conflicts) {
    if (first_unused(list) >= piece.horizon) continue;
    const std::vector<Index>& members = transcript_.lists[list];
    for (std::size_t at = cursors_[list]; at < members.size() && members[at] < piece.horizon; ++at) {
      const Index other = members[at];
      const bool follows = other >= exchange && transcript_.exchanges[other].connection == own.connection;
      // With the same request and the same reply, it does not matter which came first.
      if (!used_[other] && !follows && transcript_.exchanges[other].digest != own.digest) return other;
    }
  }
  return kNone;
}

void Player::miss_request(Index peer, std::string_view sent, Index expected) {
  const Peer& to = transcript_.peers[peer];
  const auto near = recording::nearest(to.twins, [&](Index number) {
    const Twins& twins = transcript_.twins[number];
    const bool is_expected = expected != kNone && transcript_.exchanges[expected].twins == number;
    // The request that was due is the likeliest to have been meant, and one that is used up the least.
    const double handicap = first_unused(twins.list) == kNone && twins.request != sent ? 0.5
                            : is_expected                                              ? 0
                                                                                       : 0.05;
    return twins.request == kEndOfSending ? 3 : recording::distance_of_bytes(twins.request, sent) + handicap;
  });
  const Twins* twins = near != to.twins.end() ? &transcript_.twins[*near] : nullptr;
  if (twins != nullptr && twins->request == sent) {
    add_trouble(Trouble::Kind::unmatched,
                fmt::format("The program sends {} to {} once more than the recording, which has {}.",
                            in_quotes(sent), to.uri, transcript_.lists[twins->list].size()));
    return;
  }
  if (twins != nullptr) missed_.push_back(first_unused(twins->list));
  const auto [now, recorded] = quoted_where_they_part(sent, twins != nullptr ? twins->request : "");
  add_trouble(Trouble::Kind::unmatched,
              fmt::format("The program sends {} a request that the recording does not have.\n  now:          "
                          "    {}\n  nearest recorded: {}",
                          to.uri, now, recorded));
}

void Player::note_reordering(Index exchange, Index overtaken) {
  const Exchange& early = transcript_.exchanges[exchange];
  const Exchange& late = transcript_.exchanges[overtaken];
  const bool is_certain = !early.keys.empty() && !late.keys.empty() && early.twins != late.twins;
  const bool is_swap = early.connection == late.connection;
  if (!is_certain && std::exchange(is_swap ? has_swapped_ : has_doubted_, true)) return;
  add_trouble(
      is_certain ? Trouble::Kind::conflict
      : is_swap  ? Trouble::Kind::swap
                 : Trouble::Kind::doubt,
      fmt::format("Two requests to {} change places, so the recorded reply {}.\n  now first:      {}\n  "
                  "recorded first: {}",
                  peer_of(exchange),
                  is_certain ? "does not hold" : "may not hold (an `independent` rule says that it does)",
                  in_quotes(early.request), in_quotes(late.request)));
}

void Player::note_other_context(Index exchange) {
  if (std::exchange(has_doubted_, true)) return;
  add_trouble(Trouble::Kind::doubt,
              fmt::format("A request to {} follows other ones on its connection than it did, so the recorded "
                          "reply may not hold (an `independent` rule says that it does).\n  request: {}",
                          peer_of(exchange), in_quotes(transcript_.exchanges[exchange].request)));
}

std::vector<std::string> Player::unmade() const {
  std::vector<std::string> lines;
  for (const auto& [query, answers] : transcript_.lookups) {
    if (!lookups_.contains(&answers))
      lines.push_back(fmt::format("The recorded look-up {} was never made.", in_quotes(query)));
  }
  for (Index number = 0; number < transcript_.connections.size(); ++number) {
    const Connection& connection = transcript_.connections[number];
    if (!connected_[number])
      lines.push_back(
          fmt::format("A recorded connection to {} was never made.", transcript_.peers[connection.peer].uri));
  }
  std::vector<bool> is_told(used_.begin(), used_.end());
  for (const Index number : missed_) {
    if (number != kNone) is_told[number] = true;
  }
  for (Index number = 0; number < transcript_.exchanges.size(); ++number) {
    const Exchange& exchange = transcript_.exchanges[number];
    if (!is_told[number] && !exchange.is_optional && !exchange.request.empty())
      lines.push_back(fmt::format("The recorded request {} to {} was never sent.",
                                  in_quotes(exchange.request), peer_of(number)));
  }
  return lines;
}

void Player::add_trouble(Trouble::Kind kind, std::string_view text) {
  troubles_.push_back({kind, std::pmr::string(text, &memory_)});
}

const std::string& Player::peer_of(Index exchange) const {
  return transcript_.peers[transcript_.connections[transcript_.exchanges[exchange].connection].peer].uri;
}

}  // namespace plait::wire
