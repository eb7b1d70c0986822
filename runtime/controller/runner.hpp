// Inside a worker: runs executions, each from the same memory.
#pragma once

#include <memory>

#include "controller/prelude.hpp"
#include "controller/worker.hpp"
#include "execution/stage.hpp"
#include "memory/kernel_state.hpp"
#include "memory/modules.hpp"
#include "memory/slots.hpp"
#include "memory/snapshot.hpp"

namespace plait {

enum class Reset : std::uint8_t {
  fast,      // puts written pages back, or forks where the system cannot show them
  fork,      // a new process for each execution: the reference
  none,      // there will be one execution
  debugged,  // the same, and its signals are the debugger's business
};

// Make it with `new`: under Reset::fork only the shared heap carries results back.
class Runner {
 public:
  Runner(const Program& program, const Rules& rules, Channel& channel, Reset reset);

  // The strategy has begun. After an error, or an outcome that is `irreversible`, the fast reset is spoilt.
  const Outcome& run(Strategy& strategy);

  [[nodiscard]] Stage& stage() { return stage_; }
  [[nodiscard]] Snapshot* snapshot() const { return snapshot_.get(); }
  [[nodiscard]] bool is_spoilt() const {
    return snapshot_ != nullptr && (stage_.outcome.irreversible || stage_.outcome.ending == Ending::error);
  }

 private:
  void execute(Strategy& strategy);
  void execute_in_fork(Strategy& strategy);
  void put_back();
  void clear_new_files();
  [[nodiscard]] bool has_loaded_code_without_hooks(Execution& execution) const;

  Program program_;
  Channel& channel_;
  Reset reset_;
  Slots slots_;
  KernelState kernel_;
  Stage stage_;
  std::unique_ptr<Snapshot> snapshot_;
  Prelude prelude_{stage_};
  std::uint64_t libraries_ = libraries_ever_loaded();
  bool made_system_calls_ = false;
  std::uint32_t slots_before_ = 0;
};

}  // namespace plait
