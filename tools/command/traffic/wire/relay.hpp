// While recording: carries bytes between the program and its real peer, and writes them down.
#pragma once

#include "traffic/recording/writer.hpp"
#include "traffic/wire/link.hpp"
#include "traffic/wire/redactor.hpp"

namespace plait {

class Relay : public Link {
 public:
  Relay(wire::Message& question, LinkState& state, recording::Writer& writer, Redaction& redaction, int id,
        wire::Nanoseconds now);

  wire::Nanoseconds pump(wire::Nanoseconds now) override;
  void finish(wire::Nanoseconds now) override;
  [[nodiscard]] bool has_backlog() const override;
  void set_marked(bool is_marked) override;

 private:
  // One direction.
  struct Lane {
    const char* type;
    Redactor redactor;
    std::string backlog;
    bool has_ended = false;
  };

  bool await_connection();
  void settle(int error);
  bool carry_to_program();
  bool carry_to_peer();
  void note(Lane& lane, Lane& other, std::string_view bytes);
  void note_end(Lane& lane, const char* end);
  void write_bytes(Lane& lane, std::string bytes);
  void write_record(const char* type, recording::Json fields);
  void introduce();

  recording::Writer& writer_;
  int id_;
  std::string opener_;
  wire::Nanoseconds began_;
  wire::Nanoseconds now_;
  wire::Nanoseconds took_ = 0;
  Lane out_;
  Lane in_;
  wire::End peer_end_ = wire::End::none;  // that the program has yet to be given
  bool is_broken_ = false;                // a send has met a reset
  bool is_marked_;
  bool is_introduced_ = false;
};

}  // namespace plait
