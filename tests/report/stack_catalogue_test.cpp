// A stack that is known again must be the one that unwinding gives.
#include "execution/stack_catalogue.hpp"

#include <alloca.h>
#include <gtest/gtest.h>

#include "support/random.hpp"

namespace plait::test {
namespace {

class Walk {
 public:
  // Each digit of `path` in base 4 picks the next function.
  void go_down(unsigned path) {
    constexpr void (Walk::* kNext[])(unsigned) = {&Walk::plain<0>, &Walk::plain<1>, &Walk::with_alloca,
                                                  &Walk::with_large_frame};
    path == 0 ? compare() : (this->*kNext[path % 4])(path / 4);
  }

  std::vector<Stack> stacks;

 private:
  template <int kTwin>
  void plain(unsigned path) {
    go_down(path);
  }

  void with_alloca(unsigned path) {
    *static_cast<volatile char*>(alloca(1 + random_.below(64U))) = 0;
    go_down(path);
  }

  void with_large_frame(unsigned path) {
    [[maybe_unused]] volatile char room[20'000];
    room[0] = 0;
    go_down(path);
  }

  void compare() {
    std::vector<Stack> unwound;
    StackCatalogue fresh(unwound);
    StackIndex index = 0;
    for (StackCatalogue* catalogue : {&fresh, &catalogue_}) index = catalogue->capture();
    EXPECT_TRUE(stacks.at(index) == unwound.at(0));
  }

  StackCatalogue catalogue_{stacks};
  Random random_{1};
};

TEST(Stacks, AreToldApartWhenTheyComeAgainAtTheSameDepth) {
  Walk walk;
  Random random(2);
  for (int i = 0; i < 3000; ++i) walk.go_down(random.below(256U));
  EXPECT_GE(walk.stacks.size(), 256);
  EXPECT_LT(walk.stacks.size(), 1500);
}

[[gnu::noinline]] void capture_at_each_depth(StackCatalogue& catalogue, int depth) {
  if (depth > 0) capture_at_each_depth(catalogue, depth - 1);
  EXPECT_LT(catalogue.capture(), 100);
}

TEST(Stacks, OfADeepRecursionAreFew) {
  std::vector<Stack> stacks;
  StackCatalogue catalogue(stacks);
  capture_at_each_depth(catalogue, 1000);
}

}  // namespace
}  // namespace plait::test
