#include "traffic/wire/relay.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "traffic/wire/address.hpp"

namespace plait {

using wire::End;

Relay::Relay(wire::Message& question, LinkState& state, recording::Writer& writer, Redaction& redaction,
             int id, wire::Nanoseconds now)
    : Link(question, state),
      writer_(writer),
      id_(id),
      opener_(question.fields.at("opener")),
      began_(now),
      now_(now),
      out_{"send", {redaction, state.peer, false}},
      in_{"receive", {redaction, state.peer, true}},
      is_marked_(question.fields.at("marked")) {
  if (const std::optional<wire::Address> local = wire::Address::own(socket().number()))
    state.local = local->uri();
  const int error = question.fields.at("error");
  if (error != 0 || !question.fields.at("later")) settle(error);
}

void Relay::settle(int error) {
  state().error = error;
  took_ = now_ - began_;
  introduce();
  if (error != 0) set_over();
}

// A connection that only marked calls use leaves no trace.
void Relay::introduce() {
  if (is_marked_ || state().error == EALREADY || std::exchange(is_introduced_, true)) return;
  recording::Json fields{
      {"peer", state().peer}, {"local", state().local}, {"opener", opener_}, {"took", took_ / 1000}};
  if (state().error != 0) fields["error"] = wire::name_of_error(state().error);
  write_record("connect", std::move(fields));
}

bool Relay::await_connection() {
  if (state().error != EALREADY) return state().error == 0;
  if (pollfd real{socket().number(), POLLOUT, 0}; poll(&real, 1, 0) == 1) {
    int error = 0;
    socklen_t size = sizeof error;
    getsockopt(socket().number(), SOL_SOCKET, SO_ERROR, &error, &size);
    // A peer that accepts and resets at once has been connected to.
    is_broken_ = error == ECONNRESET || error == EPIPE;
    settle(is_broken_ ? 0 : error);
  } else if (program() == Program::has_closed) {
    settle(wire::kNeverConnected);
  }
  return state().error == 0;
}

wire::Nanoseconds Relay::pump(wire::Nanoseconds now) {
  now_ = now;
  if (!await_connection()) return wire::kNoTime;
  for (int turn = 0; turn < kChunksInATurn; ++turn) {
    // What has come back did not need what has yet to be passed on, so it goes into the recording first.
    const bool came = carry_to_program();
    const bool went = !is_over() && carry_to_peer();
    if (is_over() || (!came && !went)) return wire::kNoTime;
  }
  return now;
}

bool Relay::carry_to_program() {
  bool moved = false;
  if (in_.backlog.empty() && !in_.has_ended) {
    static char bytes[kChunk];
    const ssize_t count = recv(socket().number(), bytes, sizeof bytes, MSG_DONTWAIT);
    moved = count >= 0 || errno != EAGAIN;
    if (count > 0) {
      in_.backlog.assign(bytes, count);
      note(in_, out_, in_.backlog);
    } else if (moved) {
      peer_end_ = count < 0 || is_broken_ ? End::reset : End::closed;
      note_end(in_, peer_end_ == End::reset ? "reset" : "closed");
    }
  }
  if (!in_.backlog.empty()) {
    const std::size_t count = write(in_.backlog);
    in_.backlog.erase(0, count);
    moved |= count > 0;
  }
  if (in_.backlog.empty() && peer_end_ != End::none) end_stream(std::exchange(peer_end_, End::none));
  if (in_.backlog.empty() && in_.has_ended && is_broken_) end_stream(End::reset);
  return moved;
}

bool Relay::carry_to_peer() {
  if (out_.backlog.empty()) {
    const Program sender = program();
    out_.backlog = read();
    if (out_.backlog.empty() && sender == Program::has_closed) let_go();
    if (out_.backlog.empty() && sender == Program::only_listens && !out_.has_ended) {
      note_end(out_, "closed");
      shutdown(socket().number(), SHUT_WR);
    }
    if (out_.backlog.empty()) return false;
    note(out_, in_, out_.backlog);
  }
  const ssize_t count =
      send(socket().number(), out_.backlog.data(), out_.backlog.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count < 0 && errno == EAGAIN) return false;
  is_broken_ |= count < 0;
  out_.backlog.erase(0, count < 0 ? out_.backlog.size() : count);
  return true;
}

bool Relay::has_backlog() const {
  return state().error == 0 && (!out_.backlog.empty() || program() == Program::has_closed);
}

void Relay::finish(wire::Nanoseconds now) {
  now_ = now;
  if (state().error == EALREADY) settle(wire::kNeverConnected);
  for (Lane* lane : {&out_, &in_}) write_bytes(*lane, lane->redactor.flush());
}

void Relay::set_marked(bool is_marked) {
  for (Lane* lane : {&out_, &in_}) write_bytes(*lane, lane->redactor.flush());
  is_marked_ = is_marked;
  introduce();
}

void Relay::note(Lane& lane, Lane& other, std::string_view bytes) {
  if (is_marked_) return;
  write_bytes(other, other.redactor.flush());
  write_bytes(lane, lane.redactor.pass(bytes));
}

void Relay::note_end(Lane& lane, const char* end) {
  lane.has_ended = true;
  for (Lane* each : {&out_, &in_}) write_bytes(*each, each->redactor.flush());
  if (!is_marked_) write_record(lane.type, {{"end", end}});
}

void Relay::write_bytes(Lane& lane, std::string bytes) {
  if (bytes.empty()) return;
  recording::Json fields;
  fields["bytes"] = std::move(bytes);
  if (const std::size_t number = &lane == &out_ ? lane.redactor.take_number_of_secrets() : 0; number != 0)
    fields["secret"] = number;
  write_record(lane.type, std::move(fields));
}

void Relay::write_record(const char* type, recording::Json fields) {
  fields["id"] = id_;
  fields["at"] = now_ / 1000;
  writer_.write(type, fields);
}

}  // namespace plait
