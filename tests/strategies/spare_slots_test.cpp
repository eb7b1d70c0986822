// The order in which ended threads' slots are used again, against plain stacks.
#include "execution/spare_slots.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

namespace plait::test {
namespace {

TEST(SpareSlots, ComeInTheOrderOfStacksThatArePouredIntoEachOther) {
  constexpr std::size_t kLists = 4;
  std::vector<std::uint32_t> links(50);
  std::vector<std::uint32_t> in_use(links.size());
  std::ranges::iota(in_use, 0);
  const auto link_of = [&](ThreadId id) -> std::uint32_t& { return links.at(index(id)); };
  SpareSlots lists[kLists];
  std::vector<std::uint32_t> stacks[kLists];
  const auto move_top = [](auto& from, auto& to) {
    to.push_back(from.back());
    from.pop_back();
  };
  Random random(1);
  for (int round = 0; round < 20'000; ++round) {
    const std::size_t one = random.below(kLists);
    const std::size_t other = random.below(kLists);
    ASSERT_EQ(lists[one].empty(), stacks[one].empty());
    if (random.one_in(2) && !in_use.empty()) {
      lists[one].push(ThreadId{in_use.back()}, link_of);
      move_top(in_use, stacks[one]);
    } else if (random.one_in(4) && one != other) {
      lists[one].push_all(lists[other], link_of);
      while (!stacks[other].empty()) move_top(stacks[other], stacks[one]);
    } else if (!stacks[one].empty()) {
      ASSERT_EQ(index(lists[one].pop(link_of)), stacks[one].back());
      move_top(stacks[one], in_use);
    }
  }
}

}  // namespace
}  // namespace plait::test
