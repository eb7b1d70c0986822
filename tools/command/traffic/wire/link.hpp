// The command's end of a connection that the program has made to the outside. The program holds a stand-in: a
// local socket that leads here.
#pragma once

#include <string_view>

#include "traffic/wire/desk.hpp"
#include "traffic/wire/event_loop.hpp"

namespace plait {

// What the program is told when it asks about a connection. It outlives the link.
struct LinkState {
  std::string peer;
  std::string local;
  int error = EALREADY;  // of connecting; 0 once that has succeeded
};

class Link {
 public:
  // From the program's question, which brings this end and the socket that the program made.
  Link(wire::Message& question, LinkState& state);
  virtual ~Link() = default;

  // Does what can be done now. Returns when to call it again, even if no descriptor has changed.
  virtual wire::Nanoseconds pump(wire::Nanoseconds now) = 0;
  // The program has ended, or the link has.
  virtual void finish(wire::Nanoseconds now) = 0;
  // Whether something that the program has sent has yet to be passed on.
  [[nodiscard]] virtual bool has_backlog() const { return false; }
  virtual void set_marked(bool /*is_marked*/) {}

  [[nodiscard]] bool is_over() const { return is_over_; }
  [[nodiscard]] const Descriptor& end() const { return end_; }
  [[nodiscard]] const Descriptor& socket() const { return socket_; }

 protected:
  static constexpr std::size_t kChunk = 1 << 18;
  // After so many chunks, other links get their turn.
  static constexpr int kChunksInATurn = 16;

  enum class Program : std::uint8_t { sends, only_listens, has_closed };

  // Ask this before read(): if that then has nothing, the answer is final.
  [[nodiscard]] Program program() const;
  // Good until any link reads again.
  std::string_view read();
  // Returns how much was taken.
  std::size_t write(std::string_view bytes);
  void end_stream(wire::End end);
  // Ends the link without a reset, which a program that has shut its socket down would still see.
  void let_go();
  void set_over() { is_over_ = true; }
  [[nodiscard]] LinkState& state() const { return state_; }

 private:
  Descriptor end_;
  Descriptor socket_;
  LinkState& state_;
  std::size_t seen_;  // of what is unread; never 0, so that closing this end is a reset
  bool is_over_ = false;
};

}  // namespace plait
