#include "model/inspection.hpp"

#include <fmt/core.h>

#include <csetjmp>

namespace plait {
namespace {

struct Inspection {
  Execution& execution;
  std::jmp_buf* give_up;  // null for a view, which must answer in every state
};

Inspection* current = nullptr;

// In a state where the invariant would have to wait for a lock, there is nothing for it to see.
[[gnu::noinline]] bool is_broken(Execution& execution, const Invariant& invariant) {
  std::jmp_buf give_up;
  Inspection inspection{execution, &give_up};
  current = &inspection;
  volatile bool broken = false;
  if (setjmp(give_up) == 0) broken = !invariant.holds(invariant.object);  // NOLINT(cert-err52-cpp)
  current = nullptr;
  return broken;
}

void check_invariants(Execution& execution) {
  for (const Invariant& invariant : Process::of(execution).invariants) {
    if (!is_broken(execution, invariant)) continue;
    execution.fail(FailureKind::assertion, fmt::format("The invariant \"{}\" does not hold.", invariant.name),
                   address_of(invariant.name));
  }
}

}  // namespace

void add_invariant(Execution& execution, Invariant invariant) {
  Process::of(execution).invariants.push_back(invariant);
  execution.check_each_state(check_invariants);
  execution.outcome().inspects = true;
  // An invariant can tell a thread that has yet to unlock from one that has.
  execution.need_points_before_releases();
}

void end_inspection(Execution& execution, const void* object) {
  Process& process = Process::of(execution);
  if (process.view.object == object) {
    process.view = {};
    return;
  }
  check_invariants(execution);
  std::erase_if(process.invariants, [&](const Invariant& invariant) { return invariant.object == object; });
}

std::optional<std::uint64_t> hash_view(Execution& execution) {
  const Process* process = execution.attachments.process;
  if (process == nullptr || process->view.hash == nullptr) return std::nullopt;
  Inspection inspection{execution, nullptr};
  current = &inspection;
  const std::uint64_t hash = process->view.hash(process->view.object);
  current = nullptr;
  return hash;
}

bool is_inspecting() { return current != nullptr && Execution::under_way() != nullptr; }

bool inspection_takes(const void* lock) {
  if (!is_inspecting()) return false;
  const Object* object = current->execution.objects().find(address_of(lock));
  if (current->give_up != nullptr && object != nullptr && object->is_held()) {
    std::longjmp(*current->give_up, 1);  // NOLINT(cert-err52-cpp)
  }
  return true;
}

}  // namespace plait
