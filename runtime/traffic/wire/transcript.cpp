#include "traffic/wire/transcript.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "support/hash.hpp"
#include "traffic/wire/host_names.hpp"

namespace plait::wire {
namespace {

using recording::Record;

constexpr int kLastError = 200;
// Sums of recorded times must not overflow.
constexpr std::int64_t kLatestMicrosecond = std::int64_t{1} << 50;

// What a list holds.
enum class Of : std::uint8_t {
  peer,
  opener,
  context,
  everything,
  unknowns,
  writes,
  scans,
  key,
  writes_of_key
};

std::uint64_t key_of(Of what, Index owner, std::uint64_t detail = 0) {
  return mix(mix(mix(0, static_cast<std::uint64_t>(what)), owner), detail);
}

Nanoseconds time_in(const Record& record, std::string_view field) {
  const std::int64_t microseconds = record.integer(field);
  if (microseconds < 0 || microseconds > kLatestMicrosecond)
    record.reject(fmt::format("\"{}\" is out of range", field));
  return microseconds * 1000;
}

int error_in(const Record& record) {
  if (!record.fields.contains("error")) return 0;
  for (int error = kNeverConnected; error <= kLastError; ++error) {
    if (name_of_error(error) == record.bytes("error")) return error;
  }
  record.reject("\"error\" is not the name of an error");
}

}  // namespace

std::string name_of_error(int error) {
  if (error == kNeverConnected) return "abandoned";
  const char* name = strerrorname_np(error);
  return name != nullptr ? name : std::to_string(error);
}

int Connection::error_at_once(bool later) const {
  if (error == kNeverConnected) return later ? 0 : ETIMEDOUT;
  return later && (error == ECONNREFUSED || error == ETIMEDOUT || error == EHOSTUNREACH) ? 0 : error;
}

void Transcript::add(Record& record) {
  const std::string& type = record.type;
  if (type == "start") {
    if (start) record.reject("a second run begins here, and a replay can follow only one");
    start = {record.integer("wall"), record.integer("steady")};
  } else if (type == "connect") {
    add_connection(record);
  } else if (type == "send" || type == "receive") {
    add_chunk(record);
  } else if (type == "lookup") {
    lookups[record.bytes("query")].push_back(record.bytes("answer"));
  } else if (type == "clock" || type == "random" || type == "pace") {
    add_readings(record);
  } else if (type == "exit") {
    duration = time_in(record, "at");
  } else if (type == "unrecorded") {
    unrecorded.push_back(record.bytes("peer"));
  }
}

void Transcript::add_connection(const Record& record) {
  const std::string& uri = record.bytes("peer");
  const auto [peer, is_new] = peer_by_uri_.emplace(uri, peers.size());
  if (is_new) peers.push_back({uri, list_for(key_of(Of::peer, peer->second))});
  const auto number = static_cast<Index>(connections.size());
  if (!by_id_.emplace(record.integer("id"), number).second)
    record.reject("an earlier connection has this \"id\"");
  connections.push_back({peer->second, record.bytes("local"), record.bytes("opener"), error_in(record),
                         time_in(record, "took")});
  drafts_.push_back({time_in(record, "at")});
  lists[peers[peer->second].connections].push_back(number);
  const Index own = list_for(key_of(Of::opener, peer->second, hash_text(connections.back().opener)));
  lists[own].push_back(number);
}

Index Transcript::connection_of(const Record& record) const {
  const auto known = by_id_.find(record.integer("id"));
  if (known == by_id_.end()) record.reject("no earlier connection has this \"id\"");
  return known->second;
}

void Transcript::add_chunk(Record& record) {
  Chunk chunk{record.type == "send", End::none, ++chunks_, time_in(record, "at")};
  if (record.fields.contains("end")) {
    const std::string& end = record.bytes("end");
    if (end != "closed" && end != "reset") record.reject("\"end\" is neither closed nor reset");
    chunk.end = end == "closed" ? End::closed : End::reset;
  } else {
    chunk.bytes = record.bytes("bytes");
    if (record.fields.contains("secret")) chunk.secret = record.integer("secret");
  }
  duration = std::max(duration, chunk.time);
  drafts_[connection_of(record)].chunks.push_back(std::move(chunk));
}

void Transcript::add_readings(const Record& record) {
  Streams& streams = processes[record.bytes("process")];
  const auto thread = static_cast<std::uint64_t>(record.integer("thread"));
  if (record.type == "random") {
    streams[{thread, record.fields.contains("generator") ? sources::kGenerator : sources::kEntropy}] +=
        record.bytes("bytes");
    return;
  }
  const recording::Json& steps = record.field("steps");
  if (!steps.is_array() || !std::ranges::all_of(steps, &recording::Json::is_number_integer))
    record.reject("\"steps\" is not a list of whole numbers");
  std::string& stream = streams[{thread, record.type == "pace" ? sources::kPace : record.integer("clock")}];
  std::uint64_t reading = 0;
  for (const recording::Json& step : steps) {
    reading += step.get<std::uint64_t>();
    stream.append(reinterpret_cast<const char*>(&reading), sizeof reading);
  }
}

void Transcript::finish(recording::RuleSet& rules) {
  for (const auto& [query, answers] : lookups) {
    for (const std::string& answer : answers) learn_addresses(rules, query, answer);
  }
  for (Peer& peer : peers) peer.is_masked = rules.ignores(peer.uri) || rules.redacts(peer.uri);
  for (Index number = 0; number < connections.size(); ++number) {
    const Connection& connection = connections[number];
    Draft& draft = drafts_[number];
    for (Exchange& exchange :
         split_into_exchanges(std::move(draft.chunks), draft.opened, peers[connection.peer].uri, rules)) {
      exchange.connection = number;
      exchanges.push_back(std::move(exchange));
    }
  }
  drafts_ = {};
  std::ranges::stable_sort(exchanges, {}, &Exchange::order);
  link_exchanges();
  for (Index number = 0; number < exchanges.size(); ++number) index_conflicts(number);
  index_requests();
}

void Transcript::link_exchanges() {
  for (auto number = static_cast<Index>(exchanges.size()); number-- > 0;)
    exchanges[number].next = std::exchange(connections[exchanges[number].connection].first, number);
  // Where each run of one connection's exchanges begins.
  std::vector<Index> run(exchanges.size());
  for (Index number = 1; number < exchanges.size(); ++number)
    run[number] = exchanges[number].connection == exchanges[number - 1].connection ? run[number - 1] : number;
  for (Index number = 0; number < exchanges.size(); ++number) {
    for (Piece& piece : exchanges[number].reply) {
      auto horizon = static_cast<Index>(
          std::ranges::lower_bound(exchanges, piece.order, {}, &Exchange::order) - exchanges.begin());
      // What follows a request on its own connection has no part in its reply.
      if (horizon > number && exchanges[horizon - 1].connection == exchanges[number].connection)
        horizon = run[horizon - 1];
      piece.horizon = std::max(horizon, number);
    }
  }
}

void Transcript::index_conflicts(Index number) {
  Exchange& exchange = exchanges[number];
  const Effect effect = exchange.effect;
  if (effect == Effect::none || effect == Effect::session) return;
  const Index peer = connections[exchange.connection].peer;
  const auto join = [&](Of what, std::uint64_t key = 0) {
    const Index list = list_for(key_of(what, peer, key));
    if (!exchange.is_optional) lists[list].push_back(number);
  };
  const auto heed = [&](Of what, std::uint64_t key = 0) {
    exchange.conflicts.push_back(list_for(key_of(what, peer, key)));
  };
  join(Of::everything);
  if (effect == Effect::unknown) join(Of::unknowns);
  if (effect == Effect::write) join(Of::writes);
  if (effect == Effect::scan) join(Of::scans);
  for (const std::uint64_t key : exchange.keys) {
    join(Of::key, key);
    if (effect == Effect::write) join(Of::writes_of_key, key);
    heed(effect == Effect::write ? Of::key : Of::writes_of_key, key);
  }
  if (effect == Effect::write) heed(Of::scans);
  if (effect == Effect::scan) heed(Of::writes);
  heed(effect == Effect::unknown ? Of::everything : Of::unknowns);
}

void Transcript::index_requests() {
  std::vector<std::map<std::string_view, Index>> known(peers.size());
  std::vector<Context> contexts(connections.size());
  for (Index number = 0; number < exchanges.size(); ++number) {
    Exchange& exchange = exchanges[number];
    Context& context = contexts[exchange.connection];
    if (!exchange.request.empty()) {
      const auto [place, is_new] =
          known[connections[exchange.connection].peer].emplace(exchange.request, twins.size());
      if (is_new) {
        twins.push_back({exchange.request, static_cast<Index>(lists.size())});
        lists.emplace_back();
      }
      exchange.twins = place->second;
      Twins& own = twins[exchange.twins];
      lists[own.list].push_back(number);
      if (exchanges[lists[own.list].front()].secrets != exchange.secrets &&
          own.request.contains(recording::kRedacted))
        own.differ_in_secrets = peers[connections[exchange.connection].peer].has_several_users = true;
      const bool is_portable = exchange.effect != Effect::unknown && !exchange.ends_connection();
      const Index alike =
          list_for(key_of(Of::context, exchange.twins, is_portable ? context.session : context.history));
      lists[alike].push_back(number);
    }
    context.add(exchange);
  }
  for (Index peer = 0; peer < peers.size(); ++peer) {
    for (const auto& [request, number] : known[peer]) {
      peers[peer].twins.push_back(number);
      if (request.contains(recording::kRedacted)) peers[peer].redacted.push_back(number);
    }
  }
}

Index Transcript::list_for(std::uint64_t key) {
  const auto [place, is_new] = list_by_key_.emplace(key, lists.size());
  if (is_new) lists.emplace_back();
  return place->second;
}

Index Transcript::find_list(std::uint64_t key) const {
  const auto place = list_by_key_.find(key);
  return place != list_by_key_.end() ? place->second : kNone;
}

Index Transcript::find_peer(std::string_view uri) const {
  const auto place = peer_by_uri_.find(uri);
  return place != peer_by_uri_.end() ? place->second : kNone;
}

Index Transcript::find_in_context(Index twins_index, std::uint64_t context) const {
  return find_list(key_of(Of::context, twins_index, context));
}

std::string_view Transcript::client() const {
  const std::string_view opener = connections.empty() ? std::string_view("main") : connections.front().opener;
  return opener.substr(0, opener.rfind('/'));
}

const Streams* Transcript::streams_of_client() const {
  const auto found = processes.find(client());
  return found != processes.end() ? &found->second : nullptr;
}

Index Transcript::find_opened_by(Index peer, std::string_view opener) const {
  return find_list(key_of(Of::opener, peer, hash_text(opener)));
}

}  // namespace plait::wire
