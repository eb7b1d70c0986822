#include "detectors/variable.hpp"

#include <algorithm>

#include "memory/scratch.hpp"

namespace plait {

Use& Variable::add(std::uint16_t thread) {
  for (Use& use : uses().last(size_ == kFewUses ? size_ : 0)) {
    if (use.label.bytes != 0) continue;
    use.label.thread = thread;
    return use;
  }
  const scratch::Keeping keeping;
  if (size_ == 1U << (2 * growths_)) {
    Use* grown = scratch::make_array<Use>(std::size_t{1} << (2 * ++growths_));
    for (std::uint16_t i = 0; i < size_; ++i) {
      grown[i] = uses_[i];
      if (grown[i].is_lent()) grown[i].lend(grown[i].loan());
      uses_[i] = {};
    }
    uses_ = grown;
  }
  Use& use = uses_[size_++];
  use.label = {ThreadId{thread}, 0, 0};
  if (size_ <= kFewUses) [[likely]] {
    return use;
  }
  writes_alone_ = false;
  if (places_ == nullptr) places_ = &scratch::make<std::span<std::uint16_t>>();
  for (std::uint16_t i = size_ == kFewUses + 1 ? 0 : size_ - 1; i < size_; ++i) {
    scratch::grow(*places_, uses_[i].label.thread + 1);
    (*places_)[uses_[i].label.thread] = i;
  }
  return use;
}

void Variable::drop_spent_uses() {
  if (size_ > kFewUses && std::ranges::all_of(uses(), [](const Use& use) { return use.label.bytes == 0; }))
    size_ = 0;
}

}  // namespace plait
