// The calls that threads made on one object, and the runtime's part in recording and judging them.
#pragma once

#include <cstdint>
#include <plait/detail/runtime.hpp>

namespace plait::detail {

// What a call gave back.
struct Answer {
  enum class Type : std::uint64_t { blocked, nothing, empty, boolean, integer, natural };

  [[nodiscard]] bool is_refusal() const {
    return type == Type::empty || (type == Type::boolean && bits == 0);
  }

  Type type = Type::blocked;
  std::uint64_t bits = 0;
};

struct Invocation {
  const char* name;
  std::uint32_t operation;
  std::uint32_t thread;
  int argument;
  bool has_argument;
  bool may_fail;  // a refusal is right in any state, and changes nothing
};

// Only the runtime reads and writes it, so the hooks see nothing. It lies in the program's memory because
// two states with different histories are different states.
struct CallHistory {
  static constexpr std::uint32_t kMostThreads = 8;
  static constexpr std::uint32_t kMostCalls = 64;

  struct Entry {
    Invocation call;
    Answer answer;
    std::uint32_t began;  // in `ticks`
    std::uint32_t ended;
  };

  std::uint32_t threads;
  std::uint32_t count;
  std::uint32_t ticks;
  Entry entries[kMostCalls];
};

// These run outside the execution: they take no steps, and the hooks ignore them.
struct SequentialModel {
  void* context;
  void (*restart)(void* context);
  Answer (*apply)(void* context, const Invocation& call);
  void (*discard)(void* context);
};

PLAIT_API void open_history(CallHistory& history, std::uint32_t threads);
// Each is a scheduling point. A call that has ended happens before every call that begins later.
PLAIT_API std::uint32_t begin_call(CallHistory& history, const Invocation& call);
PLAIT_API void end_call(CallHistory& history, std::uint32_t position, Answer answer);
// Waits until the threads have finished or are stuck, and fails unless the model explains the history. If
// threads are rightly stuck, nothing can be cleaned up, so the execution ends there.
PLAIT_API void judge_history(CallHistory& history, const unsigned long* threads, const SequentialModel& model,
                             Text file, int line);

}  // namespace plait::detail
