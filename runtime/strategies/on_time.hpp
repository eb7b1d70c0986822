// The runnable threads, less those that would time out early. Among many sleepers they are too rare to look
// for one by one.
#pragma once

#include "strategies/strategy.hpp"

namespace plait {

class OnTime {
 public:
  // The answer holds for one pick.
  const ThreadSet& of(const Scene& scene) {
    if (scene.early.empty()) return scene.runnable;
    threads_.assign_difference(scene.runnable, scene.early);
    return threads_;
  }

 private:
  LastingThreadSet threads_;
};

}  // namespace plait
