// The runtime's table of addresses, against a standard map.
#include "memory/address_map.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "scratch_fixture.hpp"
#include "support/random.hpp"

namespace plait {
namespace {

using AddressMaps = ScratchFixture;

TEST_F(AddressMaps, EqualStandardMapsUnderRandomChanges) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    scratch::clear();
    Random random(seed);
    std::vector<std::uintptr_t> keys(random.any_scale(256));
    for (std::uintptr_t& key : keys) key = random.next();
    AddressMap<std::uintptr_t> map;
    std::map<std::uintptr_t, std::uintptr_t*> expected;
    for (int change = 0; change < 500; ++change) {
      const std::uintptr_t key = keys[random.below(keys.size())];
      if (expected.erase(key) != 0) {
        map.erase(key);
      } else {
        expected[key] = &map[key];
      }
      const auto agrees = [&](std::uintptr_t other) {
        return map.find(other) == (expected.contains(other) ? expected[other] : nullptr);
      };
      ASSERT_TRUE(map.size() == expected.size() && std::ranges::all_of(keys, agrees))
          << "seed " << seed << ", change " << change;
    }
  }
}

}  // namespace
}  // namespace plait
