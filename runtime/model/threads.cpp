#include "model/threads.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <csetjmp>

#include "detectors/signals.hpp"
#include "memory/sanitizer.hpp"
#include "model/mutex.hpp"
#include "model/process.hpp"

namespace plait {
namespace {

using Destructor = void (*)(void*);

// What making and ending a thread costs, in steps.
constexpr std::uint64_t kThreadWork = 10;

constinit std::atomic<Destructor> lasting_keys[PTHREAD_KEYS_MAX];
constinit std::atomic<unsigned> lasting_key_limit{0};

// The last one that was looked up. Most threads have the same.
void* (*routine_outside_libraries)(void*) = nullptr;

// An exception finds no handler beyond this frame, so std::terminate runs where it was thrown.
[[gnu::noinline]] void call_routine(Thread& thread) {
  PLAIT_OUTERMOST_FRAME();
  running = &thread;
  thread.result = thread.routine(thread.argument);
}

void stay_in_library(const Thread& thread) {
  library_frame = thread.stack.end;
  library_frames_are_unused = false;
}

// std::thread gives every thread the same routine, and an object whose first word tells them apart.
std::uint64_t role_of(void* (*routine)(void*), void* argument) {
  const std::uintptr_t first_word =
      layout::kArenas.contains(address_of(argument)) ? *static_cast<std::uintptr_t*>(argument) : 0;
  const bool is_static = first_word > (1 << 22) && !layout::kAll.contains(first_word);
  return mix(reinterpret_cast<std::uintptr_t>(routine), is_static ? first_word : 0);
}

}  // namespace

void run_callbacks(Thread& thread, scratch::Vector<Callback>& callbacks) {
  PLAIT_OUTERMOST_FRAME();
  while (!callbacks.empty()) {
    const Callback callback = callbacks.back();
    callbacks.pop_back();
    thread.call_program([&] { callback.function(callback.argument); });
  }
}

void set_lasting_key(pthread_key_t key, Destructor destructor) {
  lasting_keys[key] = destructor;
  unsigned limit = lasting_key_limit;
  while (limit <= key && !lasting_key_limit.compare_exchange_weak(limit, key + 1)) {
  }
}

void Threads::create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                     void* argument) {
  std::size_t stack_size = 0;
  int detach_state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) {
    pthread_attr_getstacksize(attributes, &stack_size);
    pthread_attr_getdetachstate(attributes, &detach_state);
  }
  execution_.record(Op::spawn);
  Thread& child = execution_.spawn(run, std::max(stack_size, Slots::kUsualStack));
  child.routine = routine;
  child.argument = argument;
  child.role = role_of(routine, argument);
  child.lineage = mix(execution_.self().lineage, ++execution_.self().children);
  child.detached = detach_state == PTHREAD_CREATE_DETACHED;
  child.blocked_signals = execution_.self().blocked_signals;
  child.request = execution_.self().request;
  *handle = execution_.stage().slots[index(child.id)].handle;
  if (Recorder* recorder = execution_.recorder()) recorder->involve(child);
}

void Threads::run(Thread& thread) {
  thread.execution.record(Op::start);
  thread.execution.unseen_calls().collect(ThreadId::none, thread.execution.scene().steps);
  // A thread that a library starts never leaves that library, and calls into a static one cannot be noted.
  const auto has_routine = [&](Range code) {
    return code.contains(reinterpret_cast<std::uintptr_t>(thread.routine));
  };
  const Program& program = thread.execution.stage().program;
  if (!program.unhooked_sources.empty() &&
      (thread.execution.rules().is_revised || program.has_unseen_locks)) {
    stay_in_library(thread);
  } else if (thread.routine != routine_outside_libraries) [[unlikely]] {
    if (std::ranges::any_of(program.library_code, has_routine)) {
      stay_in_library(thread);
    } else {
      routine_outside_libraries = thread.routine;
    }
  }
  __pthread_unwind_buf_t& buffer = thread.execution.stage().slots[index(thread.id)].exit_buffer();
  if (__sigsetjmp_cancel(buffer.__cancel_jmp_buf, 0) == 0) call_routine(thread);
  running = nullptr;
  // The program's frames are gone, and with them all that this thread's state was read from.
  thread.frame = address_of(__builtin_frame_address(0));
  thread.site = 0;
  Threads(thread.execution).finish();
}

void Threads::destroy_keys() {
  Thread& self = execution_.self();
  const Process* process = execution_.attachments.process;
  const auto destructor_of = [&](pthread_key_t key) -> Destructor {
    for (std::size_t i = process != nullptr ? process->keys.size() : 0; i-- > 0;) {
      if (process->keys[i].key == key) return process->keys[i].destructor;
    }
    return lasting_keys[key];
  };
  unsigned limit = lasting_key_limit;
  if (process != nullptr) {
    for (const Key& key : process->keys) limit = std::max(limit, key.key + 1);
  }
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    bool any = false;
    for (pthread_key_t key = 0; key < limit; ++key) {
      void* value = pthread_getspecific(key);
      const Destructor destructor = value != nullptr ? destructor_of(key) : nullptr;
      if (destructor == nullptr) continue;
      pthread_setspecific(key, nullptr);
      self.at_exit.push_back({destructor, value});
      run_callbacks(self, self.at_exit);
      // AddressSanitizer's blocks the signals of a thread that it takes to be ending.
      if (sanitizer::checks_addresses) unblock_signals();
      any = true;
    }
    if (!any) return;
  }
}

void Threads::finish() {
  Thread& self = execution_.self();
  if (!self.at_exit.empty()) run_callbacks(self, self.at_exit);
  Process* const& process = execution_.attachments.process;
  if (lasting_key_limit != 0 || (process != nullptr && !process->keys.empty())) destroy_keys();
  if (process != nullptr && process->has_robust_mutexes) Mutex::abandon_robust(execution_);
  if (execution_.rules().refinements.before_releases) execution_.reach(Op::detach, address_of(&self));
  // After main() has called pthread_exit, the last thread to end takes the program with it.
  if (execution_.thread(ThreadId::first).state == ThreadState::finished || self.id == ThreadId::first) {
    execution_.touch(0, Access::everything);
    if (execution_.live_threads() == 1) exit_program(execution_, 0);
  }
  execution_.touch(address_of(&self), Access::write);
  execution_.record(Op::finish);
  execution_.charge(kThreadWork + ((Thread::kLongRun - self.accesses_left) / 4));
  execution_.catch_up_with_libraries();
  if (self.joiner != nullptr) execution_.wake(*self.joiner);
  if (self.detached) execution_.reclaim(self);
  execution_.finish();
}

Thread& Threads::find(pthread_t handle) const {
  if (handle == execution_.stage().slots[0].handle) return execution_.thread(ThreadId::first);
  const std::optional<std::uint32_t> slot = Slots::index_of_stack(handle);
  if (slot && *slot < execution_.scene().thread_count()) return execution_.thread(ThreadId{*slot});
  if (handle != 0 && execution_.stage().program.lost_threads) {
    execution_.refuse("The program uses a thread that was started outside the execution.");
  }
  execution_.fail(FailureKind::misuse, "The program uses a thread handle that belongs to no thread.");
}

int Threads::join(pthread_t handle, void** result, Time deadline) {
  Thread& self = execution_.self();
  Thread& target = find(handle);
  if (&target == &self || self.joiner == &target) return EDEADLK;
  if (target.detached || target.joiner != nullptr) return EINVAL;
  if (target.joined) execution_.fail(FailureKind::misuse, "A thread is joined for the second time.");
  if (deadline != kNever) execution_.need_points_before_releases();
  return await_end(target, deadline) ? collect(target, result) : ETIMEDOUT;
}

int Threads::try_join(pthread_t handle, void** result) {
  Thread& target = find(handle);
  if (target.detached || target.joined) return EINVAL;
  execution_.need_points_before_releases();
  execution_.spinners().poll(Op::try_lock, &target.state, sizeof target.state);
  execution_.touch(address_of(&target), Access::read);
  if (target.state != ThreadState::finished) return EBUSY;
  execution_.self().watched = 0;
  return collect(target, result);
}

int Threads::collect(Thread& target, void** result) {
  if (Event* event = execution_.record(Op::join)) event->others.push_back(target.number);
  execution_.acquire(target.clock);
  if (result != nullptr) *result = target.result;
  target.joined = true;
  target.joiner = nullptr;
  execution_.reclaim(target);
  return 0;
}

int Threads::detach(pthread_t handle) {
  Thread& target = find(handle);
  if (target.detached || target.joined) return EINVAL;
  if (Event* event = execution_.record(Op::detach)) event->others.push_back(target.number);
  if (target.joiner != nullptr) return 0;
  target.detached = true;
  if (target.state == ThreadState::finished) execution_.reclaim(target);
  return 0;
}

}  // namespace plait
