// gMock checks an expectation when its mock is destroyed. If a mock outlives the execution, or is leaked, the
// reset would undo the expectation first. So Plait has gMock verify those mocks at the execution's end.
//
// Each expectation has a mutex, and Plait sees those come and go. The way from there to the mock is not part
// of gMock's interface, so it is learnt from an example.
#pragma once

#include <cstdint>

#include "execution/execution.hpp"

namespace plait::mocks {

// `mutex` is that of an expectation on the mock.
void learn(std::uintptr_t mutex, Range mock, bool (*verify)(void* mock));

void add_expectation(Execution& execution, const void* mutex);
void remove_expectation(Execution& execution, const void* mutex);

// Not while another thread might yet make the calls.
void verify_remaining(Execution& execution);

}  // namespace plait::mocks
