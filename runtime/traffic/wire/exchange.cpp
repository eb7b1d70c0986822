#include "traffic/wire/exchange.hpp"

#include <algorithm>
#include <optional>

#include "support/hash.hpp"

namespace plait::wire {
namespace {

// One direction of a connection.
struct Stream {
  // The chunk in which the byte at `offset` came.
  [[nodiscard]] std::size_t chunk_at(std::size_t offset) const {
    return std::ranges::upper_bound(ends, offset) - ends.begin();
  }

  std::string bytes;
  std::vector<std::size_t> ends;  // of each chunk
  std::vector<const Chunk*> chunks;
};

// Where an exchange ends in each direction.
struct Cut {
  std::size_t sent = 0;
  std::size_t received = 0;
  bool is_one_message = false;  // and its reply is known to be its own
};
using Cuts = std::vector<Cut>;

class Splitter {
 public:
  Splitter(std::vector<Chunk>& chunks, Nanoseconds opened) : last_arrival_(opened) {
    for (Chunk& chunk : chunks) add(chunk);
  }

  std::vector<Exchange> split() {
    std::optional<Cuts> cuts = pair_up(redis_command_size, redis_reply_size);
    if (!cuts && is_balanced_in_lines()) cuts = pair_up(line_size, line_size);
    if (!cuts) cuts = by_turns();
    std::vector<Exchange> exchanges;
    Cut from;
    for (const Cut& to : *cuts) exchanges.push_back(between(std::exchange(from, to), to));
    if (last_ == nullptr) return exchanges;
    // An end that nothing was sent before is a greeting of sorts.
    const auto after = std::ranges::find_if(
        exchanges, [&](const Exchange& one) { return one.order > last_->order && one.reply.empty(); });
    Exchange& ended = after == exchanges.begin() ? *exchanges.emplace(after) : *(after - 1);
    ended.reply.push_back({"", last_->end, last_->order, last_->time - before_last_});
    return exchanges;
  }

 private:
  void add(Chunk& chunk) {
    if (!chunk.is_sent && chunk.end != End::none) {
      if (last_ == nullptr) last_ = &chunk;
      return;
    }
    if (last_ == nullptr) before_last_ = chunk.time;
    const bool ends_sending = chunk.end != End::none;
    if (ends_sending) {
      chunk.bytes = kEndOfSending;
      sent_in_messages_ = sent_.bytes.size();
    }
    if (chunk.bytes.empty()) return;
    const bool was_answered =
        !turns_.empty() && turns_.back().received != (turns_.size() > 1 ? turns_.end()[-2].received : 0);
    if (turns_.empty() || (chunk.is_sent && (was_answered || ends_sending))) turns_.emplace_back();
    Stream& stream = chunk.is_sent ? sent_ : received_;
    stream.bytes += std::exchange(chunk.bytes, {});
    stream.ends.push_back(stream.bytes.size());
    stream.chunks.push_back(&chunk);
    turns_.back() = {sent_.bytes.size(), received_.bytes.size()};
  }

  [[nodiscard]] std::string_view messages() const {
    return std::string_view(sent_.bytes).substr(0, sent_in_messages_);
  }
  [[nodiscard]] std::size_t greeting_size() const {
    return !turns_.empty() && turns_.front().sent == 0 ? turns_.front().received : 0;
  }

  // For protocols with one reply to each request, in order. Empty if this connection is not like that.
  [[nodiscard]] std::optional<Cuts> pair_up(Framing request_size, Framing reply_size) const {
    Cuts cuts;
    Cut at{0, greeting_size(), true};
    if (at.received != 0) cuts.push_back(at);
    while (at.sent < messages().size()) {
      const std::size_t request = request_size(messages().substr(at.sent));
      if (request == 0) return std::nullopt;
      at.sent += request;
      if (at.received < received_.bytes.size()) {
        const std::size_t reply = reply_size(std::string_view(received_.bytes).substr(at.received));
        const Chunk& asked = *sent_.chunks[sent_.chunk_at(at.sent - 1)];
        const Chunk& answered = *received_.chunks[received_.chunk_at(at.received)];
        if (reply == 0 || answered.order < asked.order) return std::nullopt;
        at.received += reply;
      }
      cuts.push_back(at);
    }
    if (at.received < received_.bytes.size()) return std::nullopt;
    if (at.sent < sent_.bytes.size()) cuts.push_back({sent_.bytes.size(), at.received});
    return cuts;
  }

  // Lines pair up if nothing ever comes back. Otherwise as many must come back, and each line must look like
  // a request of its own: a command that Plait knows, or one that begins like all the others.
  [[nodiscard]] bool is_balanced_in_lines() const {
    const std::string_view replies = std::string_view(received_.bytes).substr(greeting_size());
    if (replies.empty()) return true;
    if (std::ranges::count(messages(), '\n') != std::ranges::count(replies, '\n')) return false;
    const std::string_view verb = messages().substr(0, messages().find_first_of(" \r\n") + 1);
    bool are_known = true;
    bool are_alike = true;
    for (std::string_view rest = messages(); !rest.empty() && (are_known || are_alike);) {
      const std::size_t size = line_size(rest);
      if (size == 0) return false;
      are_known = are_known && meaning_of(rest.substr(0, size)).effect != Effect::unknown;
      are_alike = are_alike && rest.starts_with(verb);
      rest.remove_prefix(size);
    }
    return are_known || are_alike;
  }

  // A turn is all that was sent before something came back, and all that came back before more was sent.
  [[nodiscard]] Cuts by_turns() const {
    Cuts cuts = turns_;
    Cut from;
    for (Cut& to : cuts) {
      const std::string_view request = std::string_view(sent_.bytes).substr(from.sent, to.sent - from.sent);
      const std::string_view reply =
          std::string_view(received_.bytes).substr(from.received, to.received - from.received);
      to.is_one_message =
          is_one_http_request(request) ? reply.starts_with("HTTP/") : line_size(request) == request.size();
      if (!to.is_one_message) break;
      from = to;
    }
    return cuts;
  }

  Exchange between(const Cut& from, const Cut& to) {
    Exchange exchange{sent_.bytes.substr(from.sent, to.sent - from.sent)};
    if (!exchange.request.empty()) {
      const Chunk& last = *sent_.chunks[sent_.chunk_at(to.sent - 1)];
      exchange.order = last.order;
      for (std::size_t number = sent_.chunk_at(from.sent); number <= sent_.chunk_at(to.sent - 1); ++number) {
        if (const std::int64_t secret = sent_.chunks[number]->secret)
          exchange.secrets = mix(exchange.secrets, secret);
      }
      exchange.took = last.time - sent_.chunks[sent_.chunk_at(from.sent)]->time;
      last_arrival_ = std::max(last_arrival_, last.time);
    }
    if (to.is_one_message) {
      const Meaning meaning = meaning_of(exchange.request);
      exchange.effect = meaning.effect;
      for (const std::string_view key : meaning.keys)
        exchange.keys.push_back(hash_bytes(key.data(), key.size()));
    }
    for (std::size_t at = from.received; at < to.received;) {
      const std::size_t number = received_.chunk_at(at);
      const Chunk& chunk = *received_.chunks[number];
      const std::size_t end = std::min(received_.ends[number], to.received);
      exchange.reply.push_back(
          {received_.bytes.substr(at, end - at), End::none, chunk.order, chunk.time - last_arrival_});
      last_arrival_ = chunk.time;
      at = end;
    }
    exchange.digest = hash_bytes(received_.bytes.data() + from.received, to.received - from.received);
    return exchange;
  }

  Stream sent_;
  Stream received_;
  std::size_t sent_in_messages_ = std::string::npos;
  Cuts turns_;
  const Chunk* last_ = nullptr;  // the peer's end
  Nanoseconds last_arrival_;
  Nanoseconds before_last_ = last_arrival_;
};

}  // namespace

void Context::add(const Exchange& exchange) {
  history = mix(history, exchange.digest);
  // Inside a transaction, even a plain request leaves something behind.
  is_plain &= exchange.effect != Effect::unknown;
  if (!is_plain || exchange.effect == Effect::session) session = mix(session, exchange.digest);
}

std::vector<Exchange> split_into_exchanges(std::vector<Chunk> chunks, Nanoseconds opened,
                                           std::string_view peer, const recording::RuleSet& rules) {
  std::vector<Exchange> exchanges = Splitter(chunks, opened).split();
  const bool is_masked = rules.ignores(peer) || rules.redacts(peer);
  for (Exchange& exchange : exchanges) {
    const bool ends_sending = exchange.request == kEndOfSending;
    // Whether the command sees that end apart from the close that follows it is a matter of luck.
    exchange.is_optional = ends_sending;
    if (exchange.request.empty() || rules.is_independent(peer, exchange.request))
      exchange.effect = Effect::none;
    if (is_masked && !ends_sending && !exchange.request.empty())
      exchange.request = rules.mask_bytes(peer, exchange.request);
    exchange.digest = hash_bytes(exchange.request.data(), exchange.request.size(), exchange.digest);
  }
  return exchanges;
}

}  // namespace plait::wire
