// Supplies inline functions of <atomic> with no hooks in them.
#include <atomic>

void toggle(std::atomic<bool>& flag) { flag.store(!flag.load()); }
