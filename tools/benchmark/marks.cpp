// What a mark costs: with recording off, in an entry that is not sampled, and while recording to a file in
// the temporary directory.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <filesystem>
#include <plait/traffic.hpp>

namespace {

namespace traffic = plait::traffic;

int small_call(const std::string& key, int count) {
  return traffic::call("db://stock/get", [&] { return count + 1; }, key, count);
}

// Each round is one entry with so many calls, or with 0 a call outside any entry. An item is a mark.
void run_marks(benchmark::State& state) {
  const std::string key = "item-4711";
  const auto calls = static_cast<int>(state.range(0));
  const auto make_calls = [&] {
    int sum = 0;
    for (int call = 0; call < calls; ++call) benchmark::DoNotOptimize(sum += small_call(key, call));
    return sum;
  };
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(calls == 0 ? small_call(key, 1)
                                        : traffic::entry("shop://order", make_calls, key));
  state.counters["per_mark"] = {calls + 1.0,
                                benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void record_marks(benchmark::State& state, double sample) {
  const std::string path =
      std::filesystem::temp_directory_path() / ("plait-benchmark-" + std::to_string(getpid()));
  const traffic::Recording recording(path, sample);
  unlink(path.c_str());
  run_marks(state);
  if (!recording.problem().empty()) state.SkipWithError(recording.problem().c_str());
}

BENCHMARK(run_marks)->Name("marks/off")->Arg(0);
BENCHMARK_CAPTURE(record_marks, unsampled, 0)->Name("marks/unsampled")->Arg(10);
BENCHMARK_CAPTURE(record_marks, recorded, 1)->Name("marks/recorded")->Arg(0)->Arg(1)->Arg(10);

}  // namespace

BENCHMARK_MAIN();
