// An execution up to its first decision: the program's set-up, which is the same every time. It is saved
// once, and later executions go on from there.
//
// That takes a strategy that does not watch, and a set-up that changes nothing but memory.
#pragma once

#include <cstdint>
#include <optional>

#include "execution/execution.hpp"
#include "memory/snapshot.hpp"
#include "memory/undo_list.hpp"

namespace plait {

class Prelude final : private Strategy {
 public:
  explicit Prelude(Stage& stage) : stage_(stage) {}

  // Without this, nothing is saved.
  void save_in(Snapshot& snapshot) { snapshot_ = &snapshot; }

  // The next execution, ready to proceed: at its first decision if possible, and otherwise at its start.
  Execution& begin_execution(Thread::Main main);

 private:
  // What the worker's own code, or the last execution, may have changed since the reset.
  struct Ambient {
    static Ambient now();
    void put_back() const;

    int error_number;
    std::uint64_t floating_point;
  };

  struct Saved {
    Rules rules;
    PlainOutcome outcome;
    std::uint32_t slots_used;
    Ambient ambient;
    std::uint64_t kept_generation;
    std::uintptr_t kept_top;
    UndoList undo;           // of the runtime's own memory
    bool cuts_back = false;  // each load drops what has been kept since, and so all hints
  };

  [[nodiscard]] bool is_current();
  Execution& begin_at_start(Thread::Main main);
  Execution& run_and_save(Thread::Main main);
  Execution& load();

  // As a strategy, it pauses the execution and then passes the question on.
  [[nodiscard]] std::string_view name() const override { return "prelude"; }
  bool begin() override { return true; }
  ThreadId pick(const Scene& scene) override;
  std::uint32_t choose(const Scene& scene, Choice choice, std::uint32_t count) override;

  Stage& stage_;
  Snapshot* snapshot_ = nullptr;
  Ambient at_start_{0, processor::loose_floating_point_state()};
  std::optional<Saved> saved_;
  // The first executions write new pages, which spoils what is saved. So each try waits longer than the last.
  std::uint32_t patience_ = 4;
  std::uint32_t waited_ = 0;
  std::uint32_t loads_ = 0;
};

}  // namespace plait
