#include "detectors/dead_frames.hpp"

#include <fmt/core.h>

namespace plait {
namespace {

bool is_dead(const Execution& execution, const Thread& owner, std::uintptr_t address) {
  const bool is_first = owner.id == ThreadId::first;
  // Threads that still run as the program exits hardly get further.
  if (is_first && execution.attachments.is_exiting) return false;
  if (owner.state == ThreadState::finished) return !is_first;
  // A fiber's stack may be a local array, with live frames below it.
  const Program& program = execution.stage().program;
  if (program.makes_stacks || !program.unhooked_sources.empty()) return false;
  return owner.stack.contains(owner.frame) && address < owner.frame;
}

}  // namespace

[[gnu::noinline]] void check_frame(Execution& execution, std::uintptr_t address) {
  const std::optional<std::uint32_t> slot = Slots::index_of_stack(address);
  // The watchdog stops a thread in frames that Plait knows nothing of.
  if (!slot || *slot >= execution.scene().thread_count() || execution.outcome().stalled) return;
  const Thread& owner = execution.thread(ThreadId{*slot});
  if (&owner == &execution.self() || !is_dead(execution, owner, address)) return;
  if (Recorder* recorder = execution.recorder())
    recorder->trace().failing_object = recorder->index_of(execution, address, ObjectKind::memory);
  execution.fail(
      FailureKind::use_after_free,
      owner.state == ThreadState::finished
          ? fmt::format("A thread uses a local or a thread_local of T{}, which has finished.", owner.number)
          : fmt::format("A thread uses a local of T{}, whose function has returned.", owner.number));
}

}  // namespace plait
