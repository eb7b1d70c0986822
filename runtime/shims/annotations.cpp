// What libraries tell ThreadSanitizer about synchronisation that it cannot see. Plait listens too.
#include "detectors/races.hpp"
#include "shims/shim.hpp"

namespace plait {
namespace {

// The flags of the __tsan_mutex calls.
constexpr unsigned kReadLock = 1 << 3;
constexpr unsigned kTryLockFailed = 1 << 5;

// Runs `action` in the runtime, if an execution is under way.
template <class Action>
void annotate(Action action) {
  Thread* thread = std::exchange(running, nullptr);
  if (thread != nullptr) action(thread->execution);
  running = thread;
}

VectorClock& clock_at(Execution& execution, std::uintptr_t address) {
  execution.touch(address, Access::write);
  const Object* known = execution.objects().find(address);
  return execution.object(pointer_to(address), known != nullptr ? known->kind : ObjectKind::memory).released;
}

// Readers release at the next address, which only writers acquire.
void acquire(std::uintptr_t address, bool also_readers = false) {
  annotate([&](Execution& execution) {
    execution.acquire(clock_at(execution, address));
    if (also_readers) execution.acquire(clock_at(execution, address + 1));
  });
}

void release(std::uintptr_t address, bool as_reader = false) {
  annotate(
      [&](Execution& execution) { execution.release(clock_at(execution, address + (as_reader ? 1 : 0))); });
}

void ignore(int change) {
  if (running != nullptr) running->execution.ignore_accesses(change);
}

void tell_detector(void (RaceDetector::*call)(Range), std::uintptr_t address, std::size_t size) {
  annotate([&](Execution& execution) {
    if (RaceDetector* races = execution.attachments.races) (races->*call)({address, address + size});
  });
}

}  // namespace

using Address = std::uintptr_t;

PLAIT_SHIM(void, __tsan_acquire, Address address) { acquire(address); }
PLAIT_SHIM(void, __tsan_release, Address address) { release(address); }

// Between a `pre` and its `post`, the lock's own accesses are not checked.
PLAIT_SHIM(void, __tsan_mutex_post_lock, Address lock, unsigned flags) {
  ignore(-1);
  if ((flags & kTryLockFailed) == 0) acquire(lock, (flags & kReadLock) == 0);
}

PLAIT_SHIM(int, __tsan_mutex_pre_unlock, Address lock, unsigned flags) {
  release(lock, (flags & kReadLock) != 0);
  ignore(+1);
  return 1;
}

// The Annotate calls all begin with a file and a line.
#define PLAIT_ANNOTATION(name, ...) PLAIT_SHIM(void, name, const char*, int __VA_OPT__(, ) __VA_ARGS__)

PLAIT_ANNOTATION(AnnotateHappensBefore, Address address) { release(address); }
PLAIT_ANNOTATION(AnnotateHappensAfter, Address address) { acquire(address); }
PLAIT_ANNOTATION(WTFAnnotateHappensBefore, Address address) { release(address); }
PLAIT_ANNOTATION(WTFAnnotateHappensAfter, Address address) { acquire(address); }
PLAIT_ANNOTATION(AnnotateRWLockAcquired, Address lock, long writes) { acquire(lock, writes != 0); }
PLAIT_ANNOTATION(AnnotateRWLockReleased, Address lock, long writes) { release(lock, writes == 0); }
PLAIT_ANNOTATION(AnnotateBenignRace, Address address) { tell_detector(&RaceDetector::excuse, address, 1); }
PLAIT_ANNOTATION(AnnotateBenignRaceSized, Address address, std::size_t size) {
  tell_detector(&RaceDetector::excuse, address, size);
}
PLAIT_ANNOTATION(AnnotateNewMemory, Address address, std::size_t size) {
  tell_detector(&RaceDetector::forget, address, size);
}

#define PLAIT_IGNORING(begin, end)        \
  PLAIT_SHIM(void, begin) { ignore(+1); } \
  PLAIT_SHIM(void, end) { ignore(-1); }

PLAIT_IGNORING(AnnotateIgnoreReadsBegin, AnnotateIgnoreReadsEnd)
PLAIT_IGNORING(AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd)
PLAIT_IGNORING(__tsan_ignore_thread_begin, __tsan_ignore_thread_end)
PLAIT_IGNORING(__tsan_mutex_pre_lock, __tsan_mutex_post_unlock)
PLAIT_IGNORING(__tsan_mutex_pre_signal, __tsan_mutex_post_signal)
PLAIT_IGNORING(__tsan_mutex_post_divert, __tsan_mutex_pre_divert)

// These tell Plait nothing that it needs.
#define PLAIT_UNHEEDED(name) \
  PLAIT_SHIM(void, name) {}

PLAIT_UNHEEDED(__tsan_mutex_create)
PLAIT_UNHEEDED(__tsan_mutex_destroy)
PLAIT_UNHEEDED(AnnotateRWLockCreate)
PLAIT_UNHEEDED(AnnotateRWLockCreateStatic)
PLAIT_UNHEEDED(AnnotateRWLockDestroy)
PLAIT_UNHEEDED(AnnotateCondVarSignal)
PLAIT_UNHEEDED(AnnotateCondVarSignalAll)
PLAIT_UNHEEDED(AnnotateCondVarWait)
PLAIT_UNHEEDED(AnnotateIgnoreSyncBegin)
PLAIT_UNHEEDED(AnnotateIgnoreSyncEnd)
PLAIT_UNHEEDED(AnnotateThreadName)
PLAIT_UNHEEDED(AnnotateEnableRaceDetection)
PLAIT_UNHEEDED(AnnotateMemoryIsInitialized)
PLAIT_UNHEEDED(AnnotateMemoryIsUninitialized)
PLAIT_UNHEEDED(AnnotateFlushState)
PLAIT_UNHEEDED(AnnotateNoOp)

}  // namespace plait
