#include "detectors/watchdog.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "detectors/signals.hpp"
#include "execution/execution.hpp"
#include "memory/mappings.hpp"
#include "support/processor.hpp"

namespace plait {
namespace {

// Ticks come 50 ms apart.
constexpr int kBlockedTicks = 20;
// A loop whose registers and stack keep coming back is going nowhere.
constexpr int kRepeatedSamples = 4;
// Any other code gets this long, in microseconds of processor time.
constexpr long kLongestStep = 10'000'000;
constexpr long kLongestModelCall = 2'000'000;
constexpr long kLeastBetweenSamples = 5'000;

// What the ticks have seen of one step.
struct Samples {
  std::uint64_t beats = 0;
  std::uint64_t step = 0;
  long began = 0;
  long latest = 0;
  int blocked = 0;
  int repeated = 0;
  std::size_t count = 0;
  std::array<std::uint64_t, 64> states{};
} samples;

long processor_time() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000) + usage.ru_utime.tv_usec +
         usage.ru_stime.tv_usec;
}

// The outermost function of the C library on the stack, which is the one that the program called.
struct Call {
  std::string_view function;
  std::string_view caller;
  bool past_handler = false;
};

_Unwind_Reason_Code look_at_frame(_Unwind_Context* context, void* argument) {
  auto& call = *static_cast<Call*>(argument);
  int interrupted = 0;
  const std::uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
  call.past_handler |= interrupted != 0;
  Dl_info info{};
  if (!call.past_handler || own_data().contains(pc) || dladdr(pointer_to(pc - 1), &info) == 0)
    return _URC_NO_REASON;
  const std::string_view path = info.dli_fname;
  const std::string_view module = path.substr(path.rfind('/') + 1);
  if (!module.starts_with("libc.so")) {
    call.caller = module;
    return _URC_END_OF_STACK;
  }
  if (info.dli_sname != nullptr) call.function = info.dli_sname;
  return _URC_NO_REASON;
}

// The loader keeps its locks in its own data, just after its code.
bool is_lock_of_loader(std::uintptr_t address) {
  constexpr std::size_t kMostBytes = 1 << 19;
  return address - getauxval(AT_BASE) < kMostBytes;
}

[[noreturn]] void refuse_blocking_call(Execution& execution, const processor::Interrupted& interrupted) {
  running = nullptr;
  const std::optional<long> number = interrupted.restarting_call();
  // dladdr() would wait for it too.
  if (number == SYS_futex && is_lock_of_loader(interrupted.first_argument())) {
    execution.refuse(
        "A thread waits for the dynamic loader, in which another is running a library's constructors or "
        "destructors. Plait cannot schedule that. Load the library before the threads start.");
  }
  Call call;
  _Unwind_Backtrace(look_at_frame, &call);
  call.function.remove_prefix(std::min(call.function.find_first_not_of('_'), call.function.size()));
  if (!call.function.empty()) {
    execution.refuse(fmt::format("A thread blocks in {}, called from {}, where Plait cannot schedule it.",
                                 call.function, call.caller));
  }
  const std::string name = number == SYS_futex ? "futex"
                           : number            ? fmt::format("number {}", *number)
                                               : "unknown";
  execution.refuse(
      fmt::format("A thread blocks in a system call ({}) that {} makes inline, where Plait cannot "
                  "schedule it.",
                  name, call.caller));
}

bool has_stalled(const processor::Interrupted& interrupted, const Thread& thread, long now) {
  if (now - samples.began > kLongestStep) return true;
  if (now - samples.latest < kLeastBetweenSamples) return false;
  samples.latest = now;
  const std::uintptr_t top = interrupted.sp() - processor::kRedZone;
  if (!thread.stack.contains(top)) return false;
  const std::uint64_t state =
      hash_bytes(pointer_to(top), std::min<std::size_t>(thread.stack.end - top, 1 << 16), interrupted.hash());
  if (std::ranges::contains(samples.states, state)) ++samples.repeated;
  samples.states[samples.count++ % samples.states.size()] = state;
  return samples.repeated >= kRepeatedSamples;
}

void on_tick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  Execution* execution = Execution::under_way();
  if (execution == nullptr || execution->has_ended()) return;
  const int saved_errno = errno;
  const processor::Interrupted interrupted(context);
  const long now = processor_time();
  const std::uint64_t beats = execution->stage().journal.beats();
  if (samples.beats != beats || samples.step != execution->scene().steps) {
    samples = {beats, execution->scene().steps, now, now};
  }
  const std::optional<long> call = interrupted.restarting_call();
  const bool blocks = interrupted.call_was_cut_short() || (call && ++samples.blocked >= kBlockedTicks);
  if (execution->attachments.runs_model && (blocks || now - samples.began > kLongestModelCall)) {
    execution->refuse(
        "A call on the sequential model does not return. Say when it waits, with blocks_while. If it waits "
        "with a timeout, give the check a separate model that does not.");
  }
  if (blocks) refuse_blocking_call(*execution, interrupted);
  // The second signal arrives once this handler has returned, on the thread's own stack, where it can wait.
  if (!call && running != nullptr && has_stalled(interrupted, *running, now)) raise(stall_signal());
  errno = saved_errno;
}

void on_stall(int /*signal*/, siginfo_t* /*info*/, void* /*context*/) {
  Thread* thread = std::exchange(running, nullptr);
  if (thread != nullptr) thread->execution.stall();
  running = thread;
}

}  // namespace

void watch_for_stalls() {
  handle_signal(tick_signal(), on_tick, SA_ONSTACK, stall_signal());
  handle_signal(stall_signal(), on_stall, 0);
}

}  // namespace plait
