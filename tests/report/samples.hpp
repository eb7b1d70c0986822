// Findings that the tests of several formats share.
#pragma once

#include "data/findings.hpp"

namespace plait::test {

// Markup, a terminal's escape sequence and a byte that is not UTF-8.
inline constexpr char kAwkwardText[] = "</script><img src=x onerror=document.title='run'>\x1b[2J\xff";

// `left` and `right` take the locks `a` and `b` in opposite orders.
Findings lock_cycle();
// Three producers and two consumers go through `sections` critical sections, and then all wait.
Findings starved_buffer(int sections);
// An assertion fails after a note, a spurious wakeup, an early timeout and a stale read.
Findings unlucky_assertion();
// Every text that comes from the user is kAwkwardText.
Findings awkward_texts();
Findings verified();

}  // namespace plait::test
