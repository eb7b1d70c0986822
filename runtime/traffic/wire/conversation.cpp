#include "traffic/wire/conversation.hpp"

namespace plait::wire {
namespace {

// Longer than the timeouts that programs set.
constexpr Nanoseconds kLateReply = 100 * kSecond;
// Pieces that came further apart may be messages of their own.
constexpr Nanoseconds kShortestGap = 2 * kMillisecond;
constexpr Nanoseconds kGapInReply = kMillisecond / 100;
// Enough to show a request that matches nothing as a whole, although it came in parts.
constexpr Nanoseconds kRestOfLostRequest = 20 * kMillisecond;

}  // namespace

Conversation::Conversation(Player& player, const recording::RuleSet& rules, Index connection)
    : player_(player),
      transcript_(player.transcript()),
      connection_(connection),
      matcher_(player, rules, connection),
      due_(&player.memory()) {
  const Index first = transcript_.connections[connection].first;
  if (first == kNone || !transcript_.exchanges[first].request.empty()) return;
  matcher_.follow(first);
  player_.use(first);
  due_.push_back({first});
}

const std::string& Conversation::peer() const {
  return transcript_.peers[transcript_.connections[connection_].peer].uri;
}

void Conversation::hear(std::string_view bytes, Nanoseconds now) {
  if (after_due_ == End::reset) return;
  matcher_.hear(bytes);
  match(false, now);
}

void Conversation::hear_end(Nanoseconds now) {
  match(true, now);
  if (after_due_ != End::none) return;
  if (const Index exchange = matcher_.take_end(); exchange != kNone) {
    answer(exchange);
  } else {
    after_due_ = End::closed;
  }
}

void Conversation::hear_close(Nanoseconds now) {
  match(true, now);
  due_.clear();
  holds_back_ = false;
  reply_at_ = kNoTime;
}

void Conversation::match(bool is_all, Nanoseconds now) {
  give_up_at_ = kNoTime;
  for (Index exchange = 0; after_due_ != End::reset && (exchange = matcher_.take(is_all)) != kNone;)
    answer(exchange);
  if (!matcher_.has_rest() || after_due_ == End::reset) return;
  if (is_all || (matcher_.is_lost() && !player_.manner().keeps_to_connections)) {
    matcher_.give_up();
    after_due_ = End::reset;
  } else {
    give_up_at_ = now + (matcher_.is_lost() ? kRestOfLostRequest
                                            : player_.manner().patience + (2 * matcher_.time_to_finish()));
  }
}

void Conversation::answer(Index exchange) {
  const Exchange& made = transcript_.exchanges[exchange];
  const bool has_reply = !made.reply.empty() && !made.reply.front().bytes.empty();
  const Fault fault = has_reply ? choose_fault(made) : Fault::none;
  // A reply that is late comes before that to the next request, at the latest.
  if (!due_.empty() && due_.front().fault == Fault::late && since_ != kNoTime)
    due_.front().fault = Fault::none;
  if (fault == Fault::reset) {
    player_.allow_again(connection_, kNone);
    after_due_ = End::reset;
    return;
  }
  if (fault == Fault::late) player_.allow_again(connection_, exchange);
  // Holding a reply back cannot mend the order on its own connection.
  if (overtaker_ != kNone &&
      player_.awaited_by(overtaker_, transcript_.exchanges[overtaker_].reply.front()) == exchange)
    player_.note_reordering(overtaker_, exchange);
  player_.use(exchange);
  is_at_rest_ = has_reply && made.effect != Effect::unknown;
  if (made.reply.empty()) return;
  due_.push_back({exchange, fault});
  if (player_.awaited_by(exchange, made.reply.front()) != kNone) overtaker_ = exchange;
}

bool Conversation::is_due(const Due& due, const Piece& piece, Nanoseconds now) {
  if (since_ == kNoTime) since_ = now;
  const Player::Manner& manner = player_.manner();
  Nanoseconds delay =
      piece.delay >= (due.piece == 0 ? manner.shortest_delay : kShortestGap) ? piece.delay : 0;
  if (due.fault == Fault::late) delay = kLateReply;
  if (due.offset != 0) delay = kGapInReply;
  reply_at_ = since_ + delay;
  if (now < reply_at_) return false;
  const Index awaited = piece.bytes.empty() ? kNone : player_.awaited_by(due.exchange, piece);
  if (awaited == kNone) return true;
  const bool can_come =
      transcript_.exchanges[awaited].connection != transcript_.exchanges[due.exchange].connection;
  if (can_come && player_.is_worth_waiting()) {
    reply_at_ += manner.patience + piece.delay;
    holds_back_ = now < reply_at_;
    if (holds_back_) return false;
    player_.note_wait_in_vain();
  }
  player_.note_reordering(due.exchange, awaited);
  return true;
}

Conversation::Arrival Conversation::arrival(Nanoseconds now) {
  if (now >= give_up_at_) match(true, now);
  holds_back_ = false;
  if (due_.empty()) return {{}, after_due_};
  const Due& due = due_.front();
  const Piece& piece = transcript_.exchanges[due.exchange].reply[due.piece];
  if (!is_released_ && !is_due(due, piece, now)) return {};
  is_released_ = true;
  reply_at_ = kNoTime;
  const std::string_view rest = std::string_view(piece.bytes).substr(due.offset);
  return {due.fault == Fault::short_read ? rest.substr(0, (rest.size() + 1) / 2) : rest, piece.end};
}

void Conversation::deliver(std::size_t size) {
  if (due_.empty()) return;
  Due& due = due_.front();
  const std::vector<Piece>& reply = transcript_.exchanges[due.exchange].reply;
  due.offset += size;
  const bool was_cut = std::exchange(due.fault, Fault::none) == Fault::short_read;
  if (due.offset < reply[due.piece].bytes.size() && !was_cut) return;
  is_released_ = false;
  since_ = kNoTime;
  if (due.offset < reply[due.piece].bytes.size()) return;
  due.offset = 0;
  if (++due.piece < reply.size()) return;
  if (due.exchange == overtaker_) overtaker_ = kNone;
  due_.pop_front();
}

}  // namespace plait::wire
