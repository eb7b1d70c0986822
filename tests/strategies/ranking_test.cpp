#include "strategies/ranking.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace plait {
namespace {

TEST(Ranking, AnswersLikeASearchThroughAList) {
  Ranking ranking;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    Random twins[] = {Random(~seed), Random(~seed)};
    ranking.clear();
    std::vector<ThreadId> list;
    LastingThreadSet moved;
    LastingThreadSet able;
    const std::uint64_t most = seed == 0 ? kMaxThreads : random.any_scale(300);
    const auto any = [&] { return list[random.below(list.size())]; };
    const auto is_able = [&](ThreadId id) { return able.contains(id); };
    for (int change = 0; change < 300; ++change) {
      if (list.empty() || random.one_in(8)) {
        const std::uint32_t count = std::min(most, list.size() + random.any_scale(most));
        ranking.admit(count, twins[0], moved);
        for (std::uint32_t id = list.size(); id < count; ++id)
          list.insert(list.begin() + twins[1].below(id - moved.size() + 1), ThreadId{id});
      }
      for (std::uint64_t left = random.one_in(4) ? random.any_scale(100) : 0; left > 0; --left) {
        const ThreadId id = random.one_in(2) ? list.front() : any();
        ranking.move_to_end(id);
        moved.add(id);
        std::erase(list, id);
        list.push_back(id);
      }
      if (random.one_in(3)) able.clear();
      for (std::uint64_t left = random.any_scale(100); left > 0; --left) able.add(any());

      ASSERT_EQ(ranking.first_of(able), *std::ranges::find_if(list, is_able)) << "seed " << seed;
      const ThreadId last = any();
      std::vector<ThreadId> ring = list;
      std::ranges::rotate(ring, std::ranges::find(ring, last) + 1);
      ASSERT_EQ(ranking.next_of(able, last), *std::ranges::find_if(ring, is_able)) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace plait
