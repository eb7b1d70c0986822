// The recorded outside, as one execution meets it: connections, look-ups, the wall clock and entropy.
#pragma once

#include <poll.h>

#include <map>
#include <optional>

#include "traffic/wire/address.hpp"
#include "traffic/wire/explored/outside_link.hpp"

namespace plait {

class WireReplay {
 public:
  // Null unless the search has a recording.
  static WireReplay* of(Execution& execution);
  WireReplay(Execution& execution, const wire::Transcript& transcript);

  struct Connected {
    OutsideLink* link = nullptr;  // null if connect fails at once
    int error = 0;
  };
  // Connects a local socket. With `later`, the program does not wait for the result.
  Connected connect(int number, const wire::Address& peer, bool later);
  // Hears what has been sent, and delivers what is due. Returns whether any waiter should look again.
  bool pump();
  [[nodiscard]] bool has_timer() const;
  // A wait on descriptors has timed out.
  void note_timeout();
  // Leaves the recording if a connection may have more to say than it holds.
  void leave_if_restless();
  [[noreturn]] void leave_waiting_for(const OutsideLink& link);
  [[noreturn]] void leave(std::string_view why);

  const std::string& look_up(std::string_view query);

  // In nanoseconds since 1970. Both are empty if the recording has no clocks.
  std::optional<Time> read_wall_clock(int source);
  [[nodiscard]] std::optional<Time> wall_clock_at_start() const;
  // Overwrites as much as the thread drew in the recording.
  void draw_entropy(const Thread& thread, void* bytes, std::size_t size);

 private:
  class Memory : public std::pmr::memory_resource {
    void* do_allocate(std::size_t size, std::size_t /*alignment*/) override {
      return scratch::allocate(size);
    }
    void do_deallocate(void* /*block*/, std::size_t /*size*/, std::size_t /*alignment*/) override {}
    [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
      return this == &other;
    }
  };

  wire::Player& player();
  int accept_from(int number);
  void deal_with_troubles();
  void doubt(std::string_view why);
  std::string_view& stream(const Thread& thread, int source);

  Execution& execution_;
  const wire::Transcript& transcript_;
  Memory memory_;
  wire::Player* player_ = nullptr;
  int listener_ = -1;
  scratch::Vector<OutsideLink*> links_;  // the open ones
  scratch::Vector<pollfd> ends_;
  std::pmr::map<wire::StreamName, std::string_view> streams_{&memory_};
  Time wall_lead_ = 0;  // over virtual time
  std::optional<Time> last_wall_reading_;
};

}  // namespace plait
