// Answers marks inside one execution. A marked call is a scheduling point, and one that the recording cannot
// answer ends the execution as beyond it.
//
// An execution may be dropped or saved at any point, so what lasts across one is in scratch memory, never the
// heap.
#pragma once

#include "execution/execution.hpp"
#include "traffic/marks/explored/marks.hpp"

namespace plait {

class MarkReplay {
 public:
  // Null if the search has no recording.
  static MarkReplay* of(Execution& execution);

  MarkReplay(Execution& execution, const marks::Marks& marks) : execution_(execution), marks_(marks) {}

  // Whether the thread is inside an entry of its own, of which another is only a part.
  [[nodiscard]] bool is_inside_entry();
  void begin_entry(marks::api::Mark& mark, Text arguments);
  void end_entry(marks::api::Mark& mark, bool threw, Text tape);
  void close(const marks::api::Mark& mark);
  void begin_call(marks::api::Mark& mark, Text arguments);
  [[noreturn]] void reject(const marks::api::Mark& mark, Text why);

  [[nodiscard]] const marks::Script& entries() const { return marks_.entries(); }
  void check_number(std::size_t number) const;
  void open_play(marks::api::Play& play);
  void end_play(marks::api::Play& play);
  static void close_play(marks::api::Play& play);

 private:
  struct Request;
  struct Playing;
  // What a short read has left for the next.
  struct Remainder {
    std::uint64_t uri;
    std::uint32_t call;
    std::size_t from;
  };

  struct Lookalike {
    std::uint64_t key;
    std::uint64_t first;  // a hash of the first such mark, with its secrets
    bool has_others = false;
    bool is_settled = false;
  };

  void weigh_secret(const marks::Question& asked, std::uint64_t whole);
  Request& make_request(const marks::Script& script, std::size_t number);
  Request& request_of_thread();
  std::uint32_t find(Request& request, const marks::api::Mark& mark, Text arguments);
  void use(Request& request, std::uint32_t number);
  void check_types(const marks::Recorded& recorded, const marks::api::Mark& mark);
  void cut_short(Request& request, std::uint32_t number, marks::api::Mark& mark);
  void tell(const marks::api::Mark& mark, Text arguments, const marks::Recorded* answer);

  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Playing* playing_ = nullptr;

  Execution& execution_;
  const marks::Marks& marks_;
  scratch::Vector<Lookalike> lookalikes_;
  Request* outside_ = nullptr;
  Request* unplayed_ = nullptr;  // its calls are the entries, for a program that makes them by itself
};

}  // namespace plait
