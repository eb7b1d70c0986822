#include "model/fingerprint.hpp"

#include <initializer_list>

#include "model/process.hpp"

namespace plait {
namespace {

std::uint64_t mix_all(std::uint64_t hash, std::initializer_list<std::uint64_t> words) {
  return hash_bytes(words.begin(), words.size() * sizeof hash, hash);
}

template <class Vector>
std::uint64_t mix_vector(std::uint64_t hash, const Vector& vector) {
  return vector.empty() ? hash : hash_bytes(vector.data(), vector.size() * sizeof vector[0], hash);
}

// What the thread is about to do, or waits for.
std::uint64_t situation(Execution& execution, const Thread& thread) {
  if (thread.state == ThreadState::finished) return mix(thread.joined ? 1 : 2, thread.detached ? 1 : 0);
  const bool waits = thread.waits_in != Op::start;
  const bool spins = thread.watched != 0 && thread.watch->anchor != nullptr;
  const std::uintptr_t object =
      thread.op == Op::join ? index(pointer_to<Thread>(thread.object)->id) : thread.object;
  return mix_all(
      thread.position(),
      {object, static_cast<std::uint64_t>(thread.state), static_cast<std::uint64_t>(thread.waits_in),
       execution.scene().runnable.contains(thread.id) ? 1U : 0U, thread.timed_out ? 1U : 0U,
       waits ? thread.wake_mask : 0,
       thread.deadline == kNever
           ? 0
           : 1 + static_cast<std::uint64_t>(std::max<Time>(0, thread.deadline - execution.timers().now())),
       thread.watched, spins ? thread.watch->rounds : 0, spins ? thread.watch->free_rounds : 0,
       thread.detached ? 1U : 0U});
}

std::uint64_t allowances(Execution& execution) {
  return mix(mix(execution.spurious_left(), execution.faults()), execution.timers().skip_left());
}

}  // namespace

std::uint64_t fingerprint(Execution& execution, std::uint64_t memory) {
  std::uint64_t hash = mix(memory, allowances(execution));
  if (const Process* process = execution.attachments.process) {
    hash = mix_vector(mix(hash, process->keys.size()), process->at_exit);
    if (process->has_read_clock) hash = mix(hash, execution.timers().now());
  }
  for (std::uint32_t slot = 0; slot < execution.scene().thread_count(); ++slot) {
    const Thread& thread = execution.thread(ThreadId{slot});
    hash = mix(hash, situation(execution, thread));
    if (thread.state == ThreadState::finished) {
      hash = mix(hash, address_of(thread.result));
      continue;
    }
    hash =
        mix_all(mix_vector(hash, thread.at_exit),
                {thread.arguments, address_of(thread.argument), thread.random_calls, thread.blocked_signals,
                 static_cast<std::uint64_t>(thread.interrupted_by), address_of(thread.request)});
    if (thread.op != Op::start)
      hash = hash_bytes(pointer_to(thread.live_stack().begin), thread.live_stack().size(), hash);
  }
  return hash;
}

std::uint64_t fingerprint_of_view(Execution& execution, std::uint64_t view) {
  std::uint64_t threads = 0;
  for (std::uint32_t slot = 0; slot < execution.scene().thread_count(); ++slot) {
    threads += situation(execution, execution.thread(ThreadId{slot}));
  }
  execution.objects().for_each([&](const Object& object) {
    if (object.is_held())
      threads += mix(object.address, situation(execution, execution.thread(object.holder)));
  });
  return mix_all(view, {threads, allowances(execution)});
}

}  // namespace plait
