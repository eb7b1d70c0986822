#include "tally.hpp"

namespace {
int tally = 0;
}

int read_tally() { return __atomic_load_n(&tally, __ATOMIC_SEQ_CST); }

int add_to_tally(bool carefully) {
  if (carefully) return __atomic_fetch_add(&tally, 1, __ATOMIC_SEQ_CST);
  return __atomic_exchange_n(&tally, read_tally() + 1, __ATOMIC_SEQ_CST);
}
