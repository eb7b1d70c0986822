// Runs a program for `plait traffic`: passes its output and signals on, answers the questions of its
// processes, and holds the far ends of its connections. Record and replay each supply the outside.
#pragma once

#include <array>
#include <csignal>
#include <set>

#include "traffic/record.hpp"
#include "traffic/wire/link.hpp"
#include "traffic/wire/listeners.hpp"

namespace plait {

inline constexpr const char* kStreamNames[] = {"stdout", "stderr"};

// Prints a line of Plait's own.
void tell(std::string_view text);

class Supervision {
 public:
  struct Answer {
    recording::Json fields = recording::Json::object();
    int file = -1;
  };

  Supervision(const TrafficFiles& files, bool replays, Output output);
  Supervision(const Supervision&) = delete;
  Supervision& operator=(const Supervision&) = delete;
  virtual ~Supervision();

 protected:
  // Returns the wait status. Throws Error if the program cannot be run, or never loads the library.
  int supervise(const std::vector<std::string>& program);

  virtual Answer welcome(const std::string& process) = 0;
  // Null if the connection fails at once, with the error in `state`.
  virtual std::unique_ptr<Link> connect(wire::Message& question, LinkState& state) = 0;
  // Any question that is not about processes or links.
  virtual Answer answer(const std::string& question, const recording::Json& fields) = 0;
  virtual void printed(std::size_t stream, std::string_view bytes) = 0;
  // Many times a second.
  virtual void tick() = 0;

  [[nodiscard]] wire::Nanoseconds now() const { return loop_.now(); }
  [[nodiscard]] wire::Nanoseconds last_activity() const { return last_activity_; }
  // Has the link pumped at the next chance.
  void wake(const Link& link);
  // Returns the peers of those that were open.
  std::set<std::string> reset_all_links();
  // Said once, however often it happens.
  void warn(const std::string& text);

 private:
  struct OpenLink {
    std::unique_ptr<Link> link;
    EventLoop::Id handler = 0;
  };

  void open_desk();
  void accept_questions();
  Answer dispatch(wire::Message& question);
  void check_child(const recording::Json& fields);
  std::string name_process(const recording::Json& fields);
  Answer open_link(wire::Message& question);
  void pump(std::uint64_t inode);
  void close_link(std::uint64_t inode);
  bool pass_output(std::size_t stream);
  void pass_signals();
  void wind_up();

  std::map<std::string, std::string> variables_;
  bool replays_;
  Output output_;
  EventLoop loop_;
  Descriptor desk_;
  Descriptor signals_;
  sigset_t mask_before_{};
  std::array<Descriptor, 2> pipes_;
  pid_t child_ = 0;
  std::optional<int> status_;
  std::map<std::string, int> processes_;  // how many have had each name
  Listeners listeners_;
  std::map<std::uint64_t, LinkState> states_;  // by the stand-in's inode
  std::map<std::uint64_t, OpenLink> links_;
  std::map<const Link*, EventLoop::Id> handlers_;
  std::set<std::string> warnings_;
  wire::Nanoseconds last_activity_ = 0;
};

}  // namespace plait
