#include "model/mocks.hpp"

#include <algorithm>
#include <span>

#include "model/process.hpp"

namespace plait::mocks {
namespace {

// An expectation points to the object of its mocked method, which lies in the mock and points to that.
struct WayToMock {
  std::size_t method;  // in words from the mutex
  std::size_t mock;    // in words from that object's start
  bool (*verify)(void*);
} way{};

std::span<const std::uintptr_t> words_at(std::uintptr_t address) {
  constexpr std::size_t kNear = 12;
  return {pointer_to<const std::uintptr_t>(address), kNear};
}

}  // namespace

void learn(std::uintptr_t mutex, Range mock, bool (*verify)(void*)) {
  const std::span expectation = words_at(mutex);
  const auto method =
      std::ranges::find_if(expectation, [&](std::uintptr_t word) { return mock.contains(word); });
  if (method == expectation.end()) return;
  const std::span fields = words_at(*method);
  if (const auto owner = std::ranges::find(fields, mock.begin); owner != fields.end())
    way = {std::size_t(method - expectation.begin()), std::size_t(owner - fields.begin()), verify};
}

void add_expectation(Execution& execution, const void* mutex) {
  Process::of(execution).expectations.push_back(address_of(mutex));
}

void remove_expectation(Execution& execution, const void* mutex) {
  std::erase(Process::of(execution).expectations, address_of(mutex));
}

void verify_remaining(Execution& execution) {
  if (way.verify == nullptr || execution.scene().runnable.size() > 1 || !execution.timers().empty()) return;
  for (auto& left = Process::of(execution).expectations; !left.empty();) {
    void* mock = pointer_to(words_at(words_at(left.back())[way.method])[way.mock]);
    left.pop_back();
    execution.self().call_program([mock] { way.verify(mock); });
  }
}

}  // namespace plait::mocks
