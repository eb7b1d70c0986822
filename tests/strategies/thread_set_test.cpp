#include "strategies/thread_set.hpp"

#include <map>
#include <set>
#include <vector>

#include "scratch_fixture.hpp"
#include "support/random.hpp"

namespace plait {
namespace {

using ThreadSets = ScratchFixture;

TEST_F(ThreadSets, EqualStandardSetsUnderRandomChanges) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    scratch::clear();
    Random random(seed);
    ThreadSet sets[2];
    std::set<ThreadId> expected[2];
    const std::uint64_t range = random.any_scale(kMaxThreads);
    ThreadSet third;
    for (std::uint64_t i = random.any_scale(range); i > 0; --i)
      third.add(ThreadId{random.below<std::uint32_t>(range)});
    for (int change = 0; change < 200; ++change) {
      const int mine = random.below(2);
      ThreadSet& set = sets[mine];
      std::set<ThreadId>& members = expected[mine];
      const std::set<ThreadId>& others = expected[1 - mine];
      const ThreadId id = members.empty() || random.one_in(2) ? ThreadId{random.below<std::uint32_t>(range)}
                                                              : *members.begin();
      if (const int kind = random.below(12); kind < 5) {
        set.add(id);
        members.insert(id);
      } else if (kind < 8) {
        set.remove(id);
        members.erase(id);
      } else if (kind == 8) {
        set.add_all(sets[1 - mine]);
        members.insert(others.begin(), others.end());
      } else if (kind == 9) {
        set.assign_difference(sets[1 - mine], third);
        members = others;
        std::erase_if(members, [&](ThreadId member) { return third.contains(member); });
      } else if (kind == 10) {
        set.assign_common(sets[1 - mine], third);
        members = others;
        std::erase_if(members, [&](ThreadId member) { return !third.contains(member); });
      } else {
        set.remove_all(sets[1 - mine]);
        std::erase_if(members, [&](ThreadId member) { return others.contains(member); });
      }
      std::vector<ThreadId> listed;
      for (const ThreadId member : set) listed.push_back(member);
      std::vector<ThreadId> ranked(set.size());
      for (std::uint32_t rank = 0; rank < set.size(); ++rank) ranked[rank] = set.at(rank);
      ASSERT_TRUE(std::ranges::equal(listed, members) && ranked == listed && set.empty() == members.empty() &&
                  set.contains(id) == members.contains(id) && set.has_several() == (members.size() > 1) &&
                  set.includes(sets[1 - mine]) == std::ranges::includes(members, others))
          << "seed " << seed << ", change " << change;
    }
  }
}

TEST_F(ThreadSets, DrawEachMemberEquallyOften) {
  constexpr int kDrawsEach = 400;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    scratch::clear();
    Random random(seed);
    ThreadSet set;
    std::map<ThreadId, int> draws;
    const std::uint64_t first = random.any_scale(2000);
    const std::uint64_t range = random.any_scale(1000);
    for (std::uint64_t i = random.any_scale(2 * range); i > 0; --i)
      draws[ThreadId{static_cast<std::uint32_t>(random.below(range) + (random.one_in(8) ? 0 : first))}] = 0;
    for (const auto& [id, count] : draws) set.add(id);
    for (std::size_t i = kDrawsEach * draws.size(); i > 0; --i) ++draws.at(set.draw(random));
    // Five standard deviations.
    for (const auto& [id, count] : draws) ASSERT_NEAR(count, kDrawsEach, 100) << "seed " << seed;
  }
}

}  // namespace
}  // namespace plait
