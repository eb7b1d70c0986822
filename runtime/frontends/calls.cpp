// The calls that a test body makes: choose, name, observe, note, invariant, view and fail.
#include <fmt/core.h>

#include <algorithm>
#include <plait/detail/runtime.hpp>
#include <span>

#include "model/inspection.hpp"
#include "model/threads.hpp"
#include "options/table.hpp"
#include "shims/shim.hpp"

namespace plait::detail {
namespace {

// Keeps memory flat when a test observes something that never repeats.
constexpr std::size_t kMostValuesPerLabel = 100'000;

std::string format_values(std::span<const Value> values) {
  std::string text;
  for (const Value& value : values) {
    switch (value.type) {
      case Value::Type::integer: text += fmt::format("{}", static_cast<std::int64_t>(value.bits)); break;
      case Value::Type::natural: text += fmt::format("{}", value.bits); break;
      case Value::Type::real: text += fmt::format("{}", value.real); break;
      case Value::Type::text: text += view_of(value.text); break;
    }
  }
  return text;
}

}  // namespace

std::uint32_t choose(std::uint32_t count) {
  if (running == nullptr) return 0;
  PLAIT_ENTER(count);
  if (count == 0) execution.fail(FailureKind::misuse, "plait::choose needs a count of at least 1.");
  execution.reach(Op::choose);
  const std::uint32_t answer = execution.decide(Choice::value, count);
  execution.record(Op::choose, nullptr, answer);
  return answer;
}

void name(const volatile void* object, std::size_t size, Text name) {
  if (running == nullptr || running->execution.recorder() == nullptr) return;
  PLAIT_ENTER();
  execution.recorder()->name(address_of(object), size, std::string(view_of(name)));
}

void name_thread(unsigned long handle, Text name) {
  if (running == nullptr) return;
  PLAIT_ENTER();
  const Thread& thread = Threads(execution).find(handle);
  if (Recorder* recorder = execution.recorder()) recorder->name_thread(thread, std::string(view_of(name)));
}

void observe(Text label, const Value* values, std::size_t count) {
  if (running == nullptr || running->execution.stage().observations == nullptr) return;
  PLAIT_ENTER();
  execution.outcome().observed = true;
  auto& counts = (*execution.stage().observations)[std::string(view_of(label))];
  std::string text = format_values({values, count});
  ++counts[counts.size() < kMostValuesPerLabel || counts.contains(text) ? std::move(text) : "(others)"];
}

void note(const Value* values, std::size_t count) {
  if (running == nullptr || running->execution.recorder() == nullptr) return;
  PLAIT_ENTER();
  if (Event* event = execution.record(Op::note)) event->text = format_values({values, count});
}

void add_invariant(const char* name, bool (*holds)(void*), void* object) {
  if (running == nullptr) return;
  PLAIT_ENTER();
  plait::add_invariant(execution, {name, holds, object});
}

void set_view(std::uint64_t (*hash)(void*), void* object) {
  if (running == nullptr) return;
  PLAIT_ENTER();
  Process::of(execution).view = {hash, object};
}

void end_inspection(const void* object) {
  if (running == nullptr) return;
  PLAIT_ENTER();
  plait::end_inspection(execution, object);
}

std::uint64_t hash(const void* bytes, std::size_t size) { return hash_bytes(bytes, size); }

void fail(Text kind, Text message, Text file, int line) {
  Execution* execution = Execution::under_way();
  if (execution == nullptr) return;
  running = nullptr;
  const auto* known = std::ranges::find(kFailureKindNames, view_of(kind));
  if (known == std::end(kFailureKindNames)) execution->refuse(std::string(view_of(message)));
  execution->fail(static_cast<FailureKind>(known - kFailureKindNames), std::string(view_of(message)),
                  hash_bytes(file.data, file.size, line));
}

}  // namespace plait::detail
