// `random`: every runnable thread is as likely as any other, at every scheduling point.
#pragma once

#include "strategies/sampler.hpp"

namespace plait {

class Uniform final : public Sampler {
 public:
  using Sampler::Sampler;

  [[nodiscard]] std::string_view name() const override { return "random"; }
  ThreadId pick(const Scene& scene) override { return any(scene.runnable); }
};

}  // namespace plait
