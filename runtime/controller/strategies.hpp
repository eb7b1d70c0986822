// The strategy that the options ask for.
#pragma once

#include <functional>
#include <memory>
#include <plait/options.hpp>

#include "strategies/strategy.hpp"

namespace plait {

// `auto` stops at a proof only while `sees_everything` says that Plait saw all that the threads did.
// Under `auto`, workers after the first leave exhaustive searches to it.
std::unique_ptr<Strategy> make_strategy(const Options& options, std::uint64_t worker,
                                        std::function<bool()> sees_everything);

}  // namespace plait
