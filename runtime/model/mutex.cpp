#include "model/mutex.hpp"

#include "model/process.hpp"

namespace plait {
namespace {

constexpr int kLargestRealThreadId = 1 << 22;

}  // namespace

// Brings the execution's view in line with the mutex's bytes.
void Mutex::reconcile() {
  if (glibc::kind(handle_) == glibc::kDestroyed) misuse("A mutex is used after it was destroyed.");
  if ((glibc::kind(handle_) & ~glibc::kKnownKindBits) != 0)
    misuse("A mutex is not initialised, or is overwritten.");
  const bool locked = glibc::lock_word(handle_) != 0;
  if (locked == object_.is_held()) return;
  if (!locked) {
    // It was destroyed while locked, and a new one has its address.
    if (!object_.contenders.empty()) misuse("A mutex was destroyed while a thread was waiting for it.");
    execution_.give_back(object_);
    return;
  }
  const int owner = glibc::owner(handle_);
  if (owner == execution_.stage().program.host_thread) {
    object_.holder = ThreadId::first;
  } else if (owner > 0 && owner <= kLargestRealThreadId && execution_.stage().program.lost_threads) {
    execution_.refuse("A mutex is held by a thread that was started outside the execution.");
  } else {
    misuse("A mutex is not initialised, is overwritten, or was copied while locked.");
  }
}

// The answer, if the thread holds the mutex already and its kind has one.
std::optional<int> Mutex::lock_again(int if_checked) {
  reconcile();
  if (!is_mine()) return std::nullopt;
  if (type() == PTHREAD_MUTEX_ERRORCHECK) return if_checked;
  if (type() != PTHREAD_MUTEX_RECURSIVE) return std::nullopt;
  ++glibc::depth(handle_);
  record(Op::lock);
  return 0;
}

int Mutex::check_held_unusually() {
  check_alive();
  reconcile();
  if (is_mine()) return 0;
  const bool checks = type() == PTHREAD_MUTEX_ERRORCHECK || type() == PTHREAD_MUTEX_RECURSIVE;
  if (checks || (glibc::kind(handle_) & glibc::kRobust) != 0) return EPERM;
  misuse(object_.is_held() ? "A thread releases a mutex that another thread holds."
                           : "A thread releases a mutex that is not locked.");
}

// The answer, unless the mutex is now to be released.
std::optional<int> Mutex::unlock_partly() {
  if (const int error = check_held()) return error;
  if (type() != PTHREAD_MUTEX_RECURSIVE || --glibc::depth(handle_) == 0) return std::nullopt;
  record(Op::unlock);
  return 0;
}

int Mutex::taken_unusually() {
  if (glibc::kind(handle_) == glibc::kDestroyed)
    misuse("A mutex was destroyed while a thread was waiting for it.");
  mark_taken();
  if (type() == PTHREAD_MUTEX_RECURSIVE) glibc::depth(handle_) = 1;
  if (object_.quiet) {
    execution_.ignore_accesses(+1);
    return 0;
  }
  acquired();
  record(Op::lock);
  if ((glibc::kind(handle_) & glibc::kRobust) == 0) return 0;
  Process::of(execution_).has_robust_mutexes = true;
  if (glibc::robustness(handle_) == glibc::kOwnerDied) {
    // It stays so unless the new owner calls pthread_mutex_consistent.
    glibc::robustness(handle_) = glibc::kUnrecoverable;
    return EOWNERDEAD;
  }
  if (glibc::robustness(handle_) == glibc::kConsistent) return 0;
  release();
  return ENOTRECOVERABLE;
}

int Mutex::make_consistent() {
  if (!is_mine() || glibc::robustness(handle_) != glibc::kUnrecoverable) return EINVAL;
  glibc::robustness(handle_) = glibc::kConsistent;
  return 0;
}

int Mutex::take_now() {
  attempt_succeeded();
  execution_.take(object_, self());
  return taken();
}

int Mutex::try_lock() {
  check_alive();
  if (const std::optional<int> answer = lock_again(EBUSY)) return *answer;
  execution_.need_points_before_releases();
  const bool stepped = reach_attempt(Op::try_lock, &handle_, sizeof(int));
  if (!object_.is_held()) return take_now();
  if (stepped) record(Op::try_lock);
  execution_.hear_without_order();
  return EBUSY;
}

int Mutex::lock_until(Time deadline) {
  check_alive();
  if (const std::optional<int> answer = lock_again(EDEADLK)) return *answer;
  execution_.need_points_before_releases();
  reach(Op::try_lock);
  while (object_.is_held()) {
    if (!wait_for_change(Op::lock, deadline)) return ETIMEDOUT;
  }
  return take_now();
}

int Mutex::destroy() {
  reach(Op::destroy);
  if (glibc::kind(handle_) == glibc::kDestroyed) return 0;
  reconcile();
  if (object_.is_held()) misuse("A mutex is destroyed while it is locked.");
  record(Op::destroy);
  glibc::kind(handle_) = glibc::kDestroyed;
  return 0;
}

void Mutex::abandon_robust(Execution& execution) {
  execution.objects().for_each([&](const Object& object) {
    if (object.kind != ObjectKind::mutex || object.holder != execution.self().id) return;
    auto* handle = pointer_to<pthread_mutex_t>(object.address);
    if ((glibc::kind(*handle) & glibc::kRobust) == 0) return;
    glibc::robustness(*handle) = glibc::kOwnerDied;
    Mutex(execution, handle).release();
  });
}

}  // namespace plait
