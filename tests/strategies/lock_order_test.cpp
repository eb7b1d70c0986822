#include "strategies/lock_order.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <vector>

#include "support/random.hpp"

namespace plait {
namespace {

TEST(LockOrder, AnEdgeIsOnACycleIfItsEndLeadsBackToItsStart) {
  constexpr std::size_t kMostLocks = 24;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::size_t locks = 1 + random.below(kMostLocks);
    LockOrder order;
    std::vector<LockOrder::Edge> edges;
    std::bitset<kMostLocks> leads_to[kMostLocks];
    while (edges.size() < 2 * locks) {
      const auto [from, to] = edges.emplace_back(random.below(locks), random.below(locks));
      order.add({from, to});
      for (std::size_t lock = 0; lock < locks; ++lock) {
        if (lock == from || leads_to[lock][from]) (leads_to[lock] |= leads_to[to]).set(to);
      }
      if (!random.one_in(3)) continue;
      order.find_cycles();
      bool has_cycle = false;
      for (const auto& [held, taken] : edges) {
        ASSERT_EQ(order.is_on_cycle({held, taken}), leads_to[taken][held]) << "seed " << seed;
        has_cycle |= leads_to[taken][held];
      }
      ASSERT_EQ(order.has_cycle(), has_cycle) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace plait
