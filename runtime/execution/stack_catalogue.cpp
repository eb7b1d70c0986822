#include "execution/stack_catalogue.hpp"

#include <unwind.h>

#include <algorithm>
#include <span>

#include "memory/layout.hpp"

namespace plait {
namespace {

constexpr std::size_t kMostFrames = 64;
// Past these, a search costs more than unwinding.
constexpr std::size_t kMostSightings = 256;
constexpr std::size_t kMostDepths = 1 << 14;
constexpr std::size_t kLargestFrame = 1 << 14;

struct Unwinding {
  Stack stack;
  bool interrupted = false;
};

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* argument) {
  auto& [stack, was_interrupted] = *static_cast<Unwinding*>(argument);
  int interrupted = 0;
  const std::uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
  // The unwinder gives each frame the canonical address of the frame that it called.
  if (!stack.empty()) stack.back().cfa = _Unwind_GetCFA(context);
  if (pc == 0 || stack.size() == kMostFrames) return _URC_END_OF_STACK;
  // All that lies above an interrupted frame is the signal handler.
  if (interrupted != 0) stack.clear();
  was_interrupted |= interrupted != 0;
  stack.push_back({interrupted != 0 ? pc : pc - 1, 0});
  return _URC_NO_REASON;
}

}  // namespace

// Where a frame keeps its return address depends on the processor, so every copy counts. Empty if some frame
// has none, as when it is signed.
std::vector<StackCatalogue::Word> StackCatalogue::return_addresses(const Stack& stack,
                                                                   std::uintptr_t bottom) {
  std::vector<Word> words;
  for (std::size_t i = 0; i + 1 < stack.size(); bottom = stack[i++].cfa) {
    const std::size_t size = stack[i].cfa - bottom;
    if (size > kLargestFrame) return {};
    const std::size_t before = words.size();
    for (const std::uintptr_t& word :
         std::span(pointer_to<const std::uintptr_t>(bottom), size / sizeof bottom)) {
      if (word == stack[i + 1].pc + 1) words.push_back({&word, word});
    }
    if (words.size() == before) return {};
  }
  return words;
}

StackIndex StackCatalogue::index_of(Stack stack) {
  const auto [entry, is_new] = indices_.try_emplace(stack, stacks_.size());
  if (is_new) stacks_.push_back(std::move(stack));
  return entry->second;
}

[[gnu::noinline]] StackIndex StackCatalogue::capture_with_addresses() {
  Unwinding found;
  _Unwind_Backtrace(add_frame, &found);
  return index_of(std::move(found.stack));
}

[[gnu::noinline]] StackIndex StackCatalogue::capture() {
  const std::uintptr_t bottom = address_of(__builtin_frame_address(0));
  if (sightings_.size() == kMostDepths) sightings_.clear();
  std::vector<Sighting>& sightings = sightings_[bottom];
  const auto is_in_place = [](const Word& word) { return *word.address == word.value; };
  for (const Sighting& sighting : sightings) {
    if (std::ranges::all_of(sighting.words, is_in_place)) return sighting.stack;
  }

  Unwinding found;
  _Unwind_Backtrace(add_frame, &found);
  std::vector<Word> words = found.interrupted ? std::vector<Word>() : return_addresses(found.stack, bottom);
  for (Frame& frame : found.stack) frame.cfa = 0;
  const StackIndex stack = index_of(std::move(found.stack));
  if (sightings.size() == kMostSightings) sightings.clear();
  if (!words.empty()) sightings.push_back({stack, std::move(words)});
  return stack;
}

}  // namespace plait
