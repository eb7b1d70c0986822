// A library whose atomics are all out of line, so that only its own hooks can show them.
#pragma once

int add_to_tally(bool carefully);
int read_tally();
