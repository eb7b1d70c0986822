#include "model/overlaps.hpp"

#include "detectors/races.hpp"
#include "model/history.hpp"

namespace plait {
namespace {

constexpr std::uintptr_t kWidest = 16;

// A plain write since its first use may have begun the life of another object there.
[[gnu::noinline]] void mark_if_live(Execution& execution, Object& atomic, Object& other) {
  RaceDetector* races = execution.attachments.races;
  const std::uintptr_t shared = std::max(atomic.address, other.address);
  if (races == nullptr || races->latest_plain_write(shared) < other.history->began)
    atomic.is_overlapped = other.is_overlapped = true;
}

}  // namespace

void look_for_overlaps(Execution& execution, Object& atomic, std::uint32_t size) {
  if (size > kWidest || !execution.rules().is_revised) return;
  const auto look_at = [&](std::uintptr_t address) {
    Object* other = execution.objects().find(address);
    if (other != nullptr && other->history != nullptr && address + other->history->size > atomic.address)
      mark_if_live(execution, atomic, *other);
  };
  for (std::uintptr_t offset = 0; offset < size; ++offset) look_at(atomic.address + offset);
  // Wider ones are aligned.
  for (std::uintptr_t start = atomic.address; start % kWidest != 0;) look_at(start &= start - 1);
}

void use_overlapped(Execution& execution) {
  execution.self().clock.raise_library_step(static_cast<std::uint32_t>(execution.scene().steps) + 1);
  execution.touch(0, Access::everything);
  execution.outcome().mixes_sizes = true;
}

}  // namespace plait
