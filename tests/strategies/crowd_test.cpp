// Strategies keep records of many threads in place of a look at each. These tests do look at each.
#include <algorithm>
#include <map>
#include <vector>

#include "scratch_fixture.hpp"
#include "strategies/lock_cycles.hpp"
#include "strategies/places.hpp"

namespace plait {
namespace {

using Crowds = ScratchFixture;

// A scene whose threads stand still until a test moves them.
struct Crowd {
  explicit Crowd(std::uint32_t size) : steps(size) {
    for (std::uint32_t i = 0; i < size; ++i) {
      scene.threads.push_back(&steps[i]);
      scene.runnable.add(ThreadId{i});
    }
  }

  std::vector<Pending> steps;
  Scene scene;
};

constexpr std::uintptr_t kLeft = 8;
constexpr std::uintptr_t kRight = 16;

// Shows it a cycle, and then gives each thread the left lock.
void prepare(LockCycles& strategy, Crowd& crowd) {
  Scene& scene = crowd.scene;
  const auto take_alone = [&](std::uint32_t thread, std::initializer_list<std::uintptr_t> locks) {
    scene.runnable.clear();
    scene.runnable.add(ThreadId{thread});
    scene.current = strategy.pick(scene);
    for (const std::uintptr_t lock : locks) strategy.touch(lock, Access::acquire);
  };
  strategy.forgo_luck();
  strategy.begin();
  take_alone(0, {kLeft, kRight});
  take_alone(1, {kRight, kLeft});
  strategy.begin();
  for (std::uint32_t i = 0; i < scene.thread_count(); ++i) take_alone(i, {kLeft});
  for (std::uint32_t i = 0; i < scene.thread_count(); ++i) scene.runnable.add(ThreadId{i});
}

// A sampler relents at most once in so many picks.
constexpr int kShortestSlice = 128;

TEST_F(Crowds, LockCyclesHoldsBackJustThoseWhoWouldCloseIn) {
  constexpr int kPicks = 1000;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    scratch::clear();
    Random random(seed);
    Crowd crowd(2 + random.below(200));
    Scene& scene = crowd.scene;
    LockCycles strategy(seed);
    prepare(strategy, crowd);
    const auto closes_in = [](const Pending& step) { return step.op == Op::lock; };
    int lapses = 0;
    for (int count = 0; count < kPicks; ++count) {
      const bool all_close_in = std::ranges::all_of(crowd.steps, closes_in);
      scene.current = strategy.pick(scene);
      Pending& step = crowd.steps[index(scene.current)];
      lapses += closes_in(step) && !all_close_in ? 1 : 0;
      step = {.op = random.one_in(2) ? Op::lock : Op::load, .object = kRight};
    }
    ASSERT_LE(lapses, 1 + (kPicks / kShortestSlice)) << "seed " << seed;
  }
}

TEST_F(Crowds, LockCyclesDrawsEvenlyAmongThoseWhoAreFreeAndOnTime) {
  constexpr int kDrawsEach = 400;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    scratch::clear();
    Random random(seed);
    Crowd crowd(40 + random.below(200));
    Scene& scene = crowd.scene;
    LockCycles strategy(seed);
    prepare(strategy, crowd);
    std::map<ThreadId, int> draws;
    for (const ThreadId id : scene.runnable) {
      if (random.one_in(2)) {
        scene.early.add(id);
      } else if (random.one_in(2)) {
        crowd.steps[index(id)] = {.op = Op::lock, .object = kRight};
      } else {
        draws[id] = 0;
      }
    }
    for (std::size_t left = kDrawsEach * draws.size(); left > 0; --left) {
      scene.current = strategy.pick(scene);
      ASSERT_FALSE(scene.early.contains(scene.current)) << "seed " << seed;
      if (draws.contains(scene.current)) ++draws[scene.current];
    }
    // Five standard deviations.
    for (const auto& [id, count] : draws) ASSERT_NEAR(count, kDrawsEach, 100) << "seed " << seed;
  }
}

// Twins draw the same ranks for an execution, until their luck parts at a reshuffle.
TEST_F(Crowds, PlacesPrefersTheSamePlaceAmongManyAsAmongFew) {
  constexpr std::uint32_t kPlaces = 12;
  constexpr std::uint64_t kSeeds = 200;
  std::uint64_t partings = 0;
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    scratch::clear();
    Random random(seed);
    Crowd few(kPlaces);
    Crowd many(kPlaces * 10);
    Places twins[] = {Places(seed), Places(seed)};
    for (Places& twin : twins) twin.begin();
    for (Crowd* crowd : {&few, &many}) {
      for (std::uint32_t i = 0; Pending & step : crowd->steps) step = {.op = Op::load, .site = i++ % kPlaces};
    }
    bool agree = true;
    for (int count = 0; agree && count < 30; ++count) {
      // A few places at a time, so that new ones keep appearing.
      const std::uint32_t open = (1U << random.below(kPlaces)) | (1U << random.below(kPlaces));
      for (Crowd* crowd : {&few, &many}) {
        crowd->scene.runnable.clear();
        for (std::uint32_t i = 0; i < crowd->steps.size(); ++i) {
          if ((open >> (i % kPlaces) & 1) != 0) crowd->scene.runnable.add(ThreadId{i});
        }
      }
      agree = index(twins[0].pick(few.scene)) == index(twins[1].pick(many.scene)) % kPlaces;
    }
    partings += agree ? 0 : 1;
  }
  // One execution in four has reshuffles.
  EXPECT_LE(partings, kSeeds / 4);
}

}  // namespace
}  // namespace plait
