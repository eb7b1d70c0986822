#include "traffic/wire/explored/wire_replay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/descriptor.hpp"
#include "traffic/traffic.hpp"
#include "traffic/wire/seal.hpp"

namespace plait {
namespace {

using wire::kMillisecond;

// A shorter delay is left to the schedule. The patience is beyond the time that timeouts skip by default.
constexpr wire::Player::Manner kManner{.shortest_delay = 50 * kMillisecond, .patience = 200 * kMillisecond};
// Among the descriptors that the reset closes, and clear of those that a program gets first.
constexpr int kFirstEnd = kFirstOwnDescriptor - 256;
constexpr std::uint64_t kConnectionWork = 300;
constexpr std::string_view kHeldBack =
    "A reply was being held back until the requests that were recorded before it had been sent.";
constexpr int kConnectFaults[] = {ECONNREFUSED, ETIMEDOUT};

int out_of_the_way(int number) { return fcntl(Descriptor(number).number(), F_DUPFD_CLOEXEC, kFirstEnd); }

}  // namespace

WireReplay* WireReplay::of(Execution& execution) {
  const Traffic* traffic = Traffic::current();
  if (traffic == nullptr) return nullptr;
  WireReplay*& replay = execution.attachments.wire;
  if (replay == nullptr) replay = &scratch::make<WireReplay>(execution, traffic->transcript());
  return replay;
}

WireReplay::WireReplay(Execution& execution, const wire::Transcript& transcript)
    : execution_(execution),
      transcript_(transcript),
      wall_lead_(transcript.start ? transcript.start->wall : 0) {}

wire::Player& WireReplay::player() {
  if (player_ == nullptr) player_ = &scratch::make<wire::Player>(transcript_, kManner, memory_);
  return *player_;
}

int WireReplay::accept_from(int number) {
  if (listener_ < 0) {
    listener_ = out_of_the_way(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0));
    // The kernel picks a name.
    const sockaddr unnamed{AF_UNIX};
    if (bind(listener_, &unnamed, sizeof unnamed.sa_family) == 0) listen(listener_, 1);
  }
  const std::optional<wire::Address> name = wire::Address::own(listener_);
  const int end = name && wire::seal::connect(number, name->data(), name->size) == 0
                      ? out_of_the_way(accept(listener_, nullptr, nullptr))
                      : -1;
  if (end < 0)
    execution_.refuse(fmt::format("Plait cannot stand in for a connection: {}.", std::strerror(errno)));
  return end;
}

WireReplay::Connected WireReplay::connect(int number, const wire::Address& peer, bool later) {
  execution_.charge(kConnectionWork);
  const wire::Index index =
      player().connect(peer.uri(), wire::name_of_thread(transcript_.client(), execution_.self().lineage));
  deal_with_troubles();
  wire::Connection connection{.error = transcript_.connections[index].error};
  if (const std::uint32_t fault =
          connection.error == 0 ? execution_.decide_fault(std::size(kConnectFaults)) : 0;
      fault != 0) {
    connection.error = kConnectFaults[fault - 1];
    player().allow_again(index, wire::kNone);
    if (Event* event = execution_.record(Op::fault))
      event->text = fmt::format("connects to {}, and {}", peer.uri(),
                                connection.error == ETIMEDOUT ? "that times out" : "is refused");
  }
  if (const int error = connection.error_at_once(later); error != 0) return {nullptr, error};
  auto& link = scratch::make<OutsideLink>(execution_, player(), index, accept_from(number));
  if (connection.error != 0) {
    link.fail(connection.error == wire::kNeverConnected ? ETIMEDOUT : connection.error);
  } else {
    links_.push_back(&link);
  }
  return {&link, later ? EINPROGRESS : 0};
}

bool WireReplay::pump() {
  if (links_.empty()) return false;
  const int error = errno;
  const Time now = execution_.timers().now();
  ends_.clear();
  for (const OutsideLink* link : links_) ends_.push_back({link->end(), POLLIN | POLLRDHUP, 0});
  poll(ends_.data(), ends_.size(), 0);
  bool changed = false;
  // A request on one connection may free a reply on another, so those that hold one back get a second look.
  for (const bool is_first : {true, false}) {
    for (std::size_t at = 0; at < links_.size(); ++at) {
      OutsideLink& link = *links_[at];
      const bool held_back = link.holds_back();
      if (!is_first && !held_back) continue;
      const Time woke_at = link.wakes_at();
      changed |= link.pump(is_first ? ends_[at].revents : short{0}, now) || link.wakes_at() < woke_at;
      deal_with_troubles();
      if (held_back && link.end() < 0)
        doubt(
            "The program closed a connection while its reply was being held back, to keep to the recorded "
            "order.");
    }
  }
  std::erase_if(links_, [](const OutsideLink* link) { return link->end() < 0; });
  Outcome& outcome = execution_.outcome();
  const bool holds_back = std::ranges::any_of(links_, &OutsideLink::holds_back);
  outcome.steered |= holds_back;
  if (holds_back && outcome.doubt.empty()) outcome.doubt = kHeldBack;
  if (!holds_back && outcome.doubt == kHeldBack) outcome.doubt.clear();
  if (outcome.overran) leave_if_restless();
  errno = error;
  return changed;
}

bool WireReplay::has_timer() const {
  return std::ranges::any_of(links_,
                             [](const OutsideLink* link) { return link->wakes_at() != wire::kNoTime; });
}

void WireReplay::note_timeout() {
  if (std::ranges::any_of(
          links_, [](const OutsideLink* link) { return link->holds_back() || link->is_in_request(); }))
    doubt(
        "A wait timed out while a request was unfinished, or its reply was being held back to keep to the "
        "recorded order.");
}

void WireReplay::doubt(std::string_view why) {
  std::string& known = execution_.outcome().doubt;
  if (known.empty() || known == kHeldBack) known = why;
}

void WireReplay::deal_with_troubles() {
  for (const wire::Trouble& trouble : player().troubles()) {
    if (trouble.kind == wire::Trouble::Kind::unmatched || trouble.kind == wire::Trouble::Kind::conflict)
      leave(trouble.text);
    doubt(trouble.text);
  }
  player().troubles().clear();
}

void WireReplay::leave_if_restless() {
  for (const OutsideLink* link : links_) {
    if (!link->is_at_rest()) leave_waiting_for(*link);
  }
}

void WireReplay::leave_waiting_for(const OutsideLink& link) {
  execution_.leave_recording(
      fmt::format("The program waits for more from {} than the recording has.", link.peer()));
}

void WireReplay::leave(std::string_view why) { execution_.leave_recording(std::string(why)); }

const std::string& WireReplay::look_up(std::string_view query) {
  const std::string* answer = player().look_up(query);
  if (answer != nullptr) return *answer;
  player().miss_lookup(query);
  leave(player().troubles().back().text);
}

std::string_view& WireReplay::stream(const Thread& thread, int source) {
  const auto [place, is_new] = streams_.try_emplace({thread.lineage, source});
  if (const wire::Streams* recorded = is_new ? transcript_.streams_of_client() : nullptr) {
    if (const auto found = recorded->find(place->first); found != recorded->end())
      place->second = found->second;
  }
  return place->second;
}

// The clock jumps to each recorded reading, since requests may hold those. But it never runs backwards, and
// while other threads could notice, it jumps no further than a timeout may.
std::optional<Time> WireReplay::read_wall_clock(int source) {
  if (!transcript_.start) return std::nullopt;
  const Time now = execution_.timers().now();
  Time reading = now + wall_lead_;
  std::string_view& left = stream(execution_.self(), source);
  if (Time recorded = 0; left.copy(reinterpret_cast<char*>(&recorded), sizeof recorded) == sizeof recorded) {
    left.remove_prefix(sizeof recorded);
    const bool is_behind = recorded < reading - kMillisecond || recorded < last_wall_reading_;
    const bool is_far_ahead =
        recorded > reading && static_cast<std::uint64_t>(recorded - reading) > execution_.rules().time_skip;
    if (!is_behind && (!is_far_ahead || !last_wall_reading_ || execution_.live_threads() == 1))
      reading = recorded;
  }
  wall_lead_ = reading - now;
  return last_wall_reading_ = reading;
}

std::optional<Time> WireReplay::wall_clock_at_start() const {
  return transcript_.start ? std::optional(wall_lead_) : std::nullopt;
}

void WireReplay::draw_entropy(const Thread& thread, void* bytes, std::size_t size) {
  std::string_view& own = stream(thread, wire::entropy_source);
  std::string_view& left = own.data() != nullptr ? own : stream(thread, wire::sources::kEntropy);
  left.remove_prefix(left.copy(static_cast<char*>(bytes), size));
}

}  // namespace plait
