// The outcomes that atomics may have: the classic litmus tests, and random programs against a checker.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <random>

#include "rc11.hpp"

namespace plait::test {
namespace {

using enum std::memory_order;
using Kind = Instruction::Kind;
using Code = std::vector<Instruction>;
using testing::Contains;
using testing::HasSubstr;
using testing::IsSubsetOf;
using testing::Not;

constexpr int kX = 0;
constexpr int kY = 1;
constexpr int kZ = 2;

Instruction load(int location, std::memory_order order) { return {Kind::load, location, order}; }
Instruction store(int location, int value, std::memory_order order) {
  return {Kind::store, location, order, value};
}
Instruction fence(std::memory_order order) { return {Kind::fence, 0, order}; }

Litmus join(const std::vector<Code>& threads) {
  Litmus program;
  for (std::size_t thread = 0; thread < threads.size(); ++thread) {
    for (Instruction instruction : threads[thread]) {
      instruction.thread = static_cast<int>(thread);
      program.push_back(instruction);
    }
  }
  return program;
}

void execute(const Litmus& program, int earlier_threads = 0) {
  std::array<std::atomic<int>, kLocations> memory{};
  std::array<int, Relation::kSize> results{};
  const auto run_thread = [&](int thread) {
    for (std::size_t i = 0; i < program.size(); ++i) {
      const auto [kind, location, order, value, owner] = program[i];
      if (owner != thread) continue;
      if (kind == Kind::load) results[i] = memory[location].load(order);
      if (kind == Kind::store) memory[location].store(value, order);
      if (kind == Kind::exchange) results[i] = memory[location].exchange(value, order);
      if (kind == Kind::fence) std::atomic_thread_fence(order);
    }
  };
  std::vector<std::thread> threads(earlier_threads);
  for (std::thread& thread : threads) thread = std::thread([] {});
  for (int thread = 0; thread <= program.back().thread; ++thread) threads.emplace_back(run_thread, thread);
  for (std::thread& thread : threads) thread.join();
  std::string digits;
  for (std::size_t i = 0; i < program.size(); ++i) {
    if (program[i].reads()) digits += std::to_string(results[i]);
  }
  for (const std::atomic<int>& location : memory) digits += std::to_string(location);
  observe("outcome", digits);
}

Outcomes run(const std::vector<Code>& threads, Options options = {.strategy = "dfs"}) {
  const Litmus program = join(threads);
  const Result result = explore(options, [&] { execute(program); });
  EXPECT_EQ(result.verdict, Verdict::verified) << result.report;
  return outcomes_of(result);
}

std::vector<Code> store_buffering(std::memory_order writes, std::memory_order between,
                                  std::memory_order reads) {
  return {{store(kX, 1, writes), fence(between), load(kY, reads)},
          {store(kY, 1, writes), fence(between), load(kX, reads)}};
}

TEST(Litmus, StoreBufferingNeedsSeqCst) {
  EXPECT_EQ(run(store_buffering(relaxed, relaxed, relaxed)).size(), 4);
  EXPECT_EQ(run(store_buffering(release, acq_rel, acquire)).size(), 4);
  EXPECT_EQ(run(store_buffering(seq_cst, relaxed, acquire)).size(), 4);
  EXPECT_EQ(run(store_buffering(seq_cst, relaxed, seq_cst)).size(), 3);
  EXPECT_EQ(run(store_buffering(relaxed, seq_cst, relaxed)).size(), 3);
  EXPECT_EQ(
      run({store_buffering(seq_cst, relaxed, seq_cst)[0], store_buffering(relaxed, seq_cst, relaxed)[1]})
          .size(),
      3);
}

TEST(Litmus, SequentialConsistencyIsAnOption) {
  EXPECT_EQ(run(store_buffering(relaxed, relaxed, relaxed), {.strategy = "dfs", .memory_model = "sc"}).size(),
            3);
}

TEST(Litmus, EveryExhaustiveSearchSeesWeakOutcomes) {
  EXPECT_EQ(run(store_buffering(relaxed, relaxed, relaxed), {.strategy = "states"}).size(), 4);
  EXPECT_EQ(run(store_buffering(relaxed, relaxed, relaxed), {}).size(), 4);
}

TEST(Litmus, StatesGoesOnToWeakOutcomesHoweverManyStatesThereAre) {
  std::vector<Code> threads = store_buffering(relaxed, relaxed, relaxed);
  threads.push_back({store(kZ, 1, relaxed), store(kZ, 2, relaxed), store(kZ, 3, relaxed)});
  EXPECT_EQ(run(threads, {.strategy = "states"}).size(), 4);
}

// Without a bound on its reach, the load after the flag could still see 0.
Result read_behind(int writes, bool updates) {
  return explore({.strategy = "dfs", .stale_reads = 1}, [=] {
    std::atomic<int> value = 0;
    std::atomic<bool> flag = false;
    const auto write = [&] {
      for (int i = 1; i <= writes; ++i) {
        if (updates) value.fetch_add(1, relaxed);
        if (!updates) value.store(i, relaxed);
      }
      flag.store(true, relaxed);
    };
    in_parallel(write, [&] {
      if (flag.load(relaxed) && value.load(relaxed) == 0) std::abort();
    });
  });
}

TEST(Litmus, AProofSaysWhenALoadCouldHaveReadAForgottenStore) {
  for (const bool updates : {false, true}) {
    EXPECT_EQ(read_behind(7, updates).kind, "assertion");
    EXPECT_THAT(read_behind(8, updates).report, HasSubstr("stores, within"));
  }
}

TEST(Litmus, ForgettingStoresThatNoLoadCouldReadLimitsNoProof) {
  const Result result = explore({}, [] {
    std::atomic<int> value = 0;
    in_parallel([&] {
      for (int i = 1; i <= 12; ++i) value.store(i, relaxed);
    });
    if (value.load(relaxed) != 12) std::abort();
  });
  EXPECT_EQ(result.verdict, Verdict::verified);
  EXPECT_THAT(result.report, Not(HasSubstr("stores, within")));
}

TEST(Litmus, MessagePassingNeedsReleaseAndAcquire) {
  const auto outcomes = [](auto before, auto writes, auto reads, auto after) {
    return run({{store(kX, 1, relaxed), fence(before), store(kY, 1, writes)},
                {load(kY, reads), fence(after), load(kX, relaxed)}});
  };
  const std::string stale = "10110";
  EXPECT_THAT(outcomes(relaxed, relaxed, relaxed, relaxed), Contains(stale));
  EXPECT_THAT(outcomes(relaxed, release, relaxed, relaxed), Contains(stale));
  EXPECT_THAT(outcomes(relaxed, relaxed, acquire, relaxed), Contains(stale));
  EXPECT_THAT(outcomes(relaxed, release, acquire, relaxed), Not(Contains(stale)));
  EXPECT_THAT(outcomes(release, relaxed, relaxed, acquire), Not(Contains(stale)));
}

TEST(Litmus, IndependentReadsAgreeOnlyWithSeqCst) {
  const auto outcomes = [](auto writes, auto reads) {
    return run({{store(kX, 1, writes)},
                {store(kY, 1, writes)},
                {load(kX, reads), load(kY, reads)},
                {load(kY, reads), load(kX, reads)}});
  };
  EXPECT_EQ(outcomes(release, acquire).size(), 16);
  EXPECT_EQ(outcomes(seq_cst, acquire).size(), 16);
  EXPECT_EQ(outcomes(seq_cst, seq_cst).size(), 15);
}

TEST(Litmus, TwoPlusTwoWritesMayCross) {
  const auto outcomes = [](auto order) {
    return run({{store(kX, 1, order), store(kY, 2, order)}, {store(kY, 1, order), store(kX, 2, order)}});
  };
  EXPECT_EQ(outcomes(relaxed).size(), 4);
  EXPECT_EQ(outcomes(seq_cst).size(), 3);
}

TEST(Litmus, LoadsAreNeverBuffered) {
  EXPECT_EQ(
      run({{load(kX, relaxed), store(kY, 1, relaxed)}, {load(kY, relaxed), store(kX, 1, relaxed)}}).size(),
      3);
}

TEST(Litmus, ReadsOfOneLocationNeverGoBack) {
  EXPECT_EQ(run({{store(kX, 1, relaxed), store(kX, 2, relaxed)}, {load(kX, relaxed), load(kX, relaxed)}}),
            (Outcomes{"00200", "01200", "02200", "11200", "12200", "22200"}));
}

// The fences' total order is the opposite of the order in which any execution runs them.
TEST(Litmus, SeqCstFencesAreNotOrderedThroughARelaxedThread) {
  EXPECT_THAT(run({{store(kX, 1, relaxed), fence(seq_cst), store(kY, 1, relaxed)},
                   {load(kY, relaxed), store(kZ, 1, relaxed)},
                   {load(kZ, relaxed), fence(seq_cst), load(kX, relaxed)}}),
              Contains("110111"));
}

// A lock that one thread takes as a word and the other as a byte of it.
void count_under_a_mixed_lock(bool second_locks) {
  std::uint32_t word = 0;
  auto* byte = reinterpret_cast<std::uint8_t*>(&word) + 1;
  std::atomic<int> count{0};
  const auto add = [&] { count.store(count.load(relaxed) + 1, relaxed); };
  const auto first = [&] {
    for (std::uint32_t free = 0; !std::atomic_ref(word).compare_exchange_strong(free, 0x100);) free = 0;
    add();
    std::atomic_ref(word).store(0);
  };
  in_parallel(first, [&] {
    while (second_locks && std::atomic_ref(*byte).exchange(1) != 0) continue;
    add();
    std::atomic_ref(*byte).store(0);
  });
  EXPECT_EQ(count, 2);
}

TEST(MixedSizes, OrderThreadsAndBoundAProof) {
  const Result proof = explore({.strategy = "dfs"}, [] { count_under_a_mixed_lock(true); });
  EXPECT_EQ(proof.verdict, Verdict::verified) << proof.report;
  EXPECT_THAT(proof.report, HasSubstr("overlap"));
  EXPECT_EQ(explore({.strategy = "dfs"}, [] { count_under_a_mixed_lock(false); }).kind, "assertion");
}

TEST(MixedSizes, DoNotCommute) {
  const Result result = explore({.strategy = "dfs"}, [] {
    alignas(8) std::uint32_t halves[2] = {};
    auto& whole = *reinterpret_cast<std::uint64_t*>(halves);
    in_parallel([&] { std::atomic_ref(halves[1]).store(1); },
                [&] { observe("half", std::atomic_ref(whole).load() >> 32); });
  });
  EXPECT_EQ(outcomes_of(result), (Outcomes{"0", "1"}));
}

TEST(MixedSizes, AreNotANewObjectInAnOldPlace) {
  const Result result = explore({}, [] {
    alignas(8) std::byte room[8];
    ++*new (room) std::atomic<std::uint64_t>(0);
    ++*new (room + 4) std::atomic<std::uint32_t>(0);
  });
  EXPECT_EQ(result.verdict, Verdict::verified);
}

TEST(StaleRead, IsMarkedInTheStoryAndNamedInAProof) {
  const auto pass_message = [](std::memory_order writes, std::memory_order reads) {
    return explore({}, [&] {
      std::atomic<int> data = 0;
      std::atomic<bool> ready = false;
      in_parallel([&] { data.store(1, relaxed), ready.store(true, writes); },
                  [&] {
                    if (ready.load(reads) && data.load(relaxed) == 0) std::abort();
                  });
    });
  };
  EXPECT_THAT(pass_message(relaxed, relaxed).report, HasSubstr("stale"));
  EXPECT_THAT(pass_message(release, acquire).report, HasSubstr("RC11"));
}

TEST(StaleRead, NeverKeepsASpinFromEnding) {
  const Result result = explore({}, [] {
    std::atomic<bool> ready = false;
    in_parallel(
        [&] {
          while (!ready.load(relaxed)) {
          }
        },
        [&] { ready.store(true, relaxed); });
  });
  EXPECT_TRUE(result.ok()) << result.report;
}

std::vector<Code> random_threads(unsigned seed) {
  std::mt19937 random(seed);
  const auto one_of = [&](std::initializer_list<std::memory_order> orders) {
    return random() % 5 < seed % 4 ? seq_cst : orders.begin()[random() % orders.size()];
  };
  std::vector<Code> threads(2 + (random() % 2));
  const unsigned locations = 2 + (random() % 4 / 3);
  int value = 0;
  for (Code& code : threads) {
    auto location = static_cast<int>(random() % locations);
    for (unsigned left = threads.size() == 2 ? 2 + (random() % 2) : 2; left > 0; --left) {
      const unsigned kind = random() % 7;
      if (kind < 3) {
        code.push_back(load(location, one_of({relaxed, acquire})));
      } else if (kind < 6) {
        code.push_back(store(location, ++value, one_of({relaxed, release})));
      } else {
        code.push_back({Kind::exchange, location, one_of({relaxed, acquire, release, acq_rel}), ++value});
      }
      if (left > 1 && random() % 3 == 0) code.push_back(fence(one_of({acquire, release, acq_rel, seq_cst})));
      location = static_cast<int>((location + 1 + (random() % 5 / 4)) % locations);
    }
  }
  return threads;
}

TEST(MemoryModel, AllowsExactlyWhatTheAxiomsDo) {
  for (unsigned seed = 0; seed < property_count(200); ++seed) {
    const std::vector<Code> threads = random_threads(seed);
    ASSERT_EQ(run(threads, {.strategy = "dfs", .stale_reads = 8}), Rc11(join(threads)).outcomes())
        << "program " << seed;
  }
}

// Clocks keep what they know of the threads after the tenth in another way.
TEST(MemoryModel, IsTheSameForLateThreads) {
  std::size_t allowed = 0;
  std::size_t seen = 0;
  for (unsigned seed = 0; seed < property_count(60); ++seed) {
    const Litmus program = join(random_threads(seed));
    const Outcomes all = Rc11(program).outcomes();
    const Result result = explore({.strategy = "random", .executions = 3000, .stale_reads = 8},
                                  [&] { execute(program, 8 + static_cast<int>(seed % 3)); });
    ASSERT_TRUE(result.ok()) << result.report;
    ASSERT_THAT(outcomes_of(result), IsSubsetOf(all)) << "program " << seed;
    allowed += all.size();
    seen += outcomes_of(result).size();
  }
  EXPECT_GT(seen, allowed * 9 / 10);
}

// A sampler goes without stale reads in some executions, and is then not asked about them.
TEST(StaleRead, ThatWasOnOfferLeavesAnyFailureReplayable) {
  const auto fail_late = [](const std::string& kind) {
    std::atomic<int> value = 0;
    int plain = 0;
    const auto count = [&] {
      for (int i = 0; i < 3; ++i) value.store(value.load(relaxed) + 1, relaxed);
    };
    const auto count_and_write = [&] {
      count();
      if (kind == "data-race") *static_cast<volatile int*>(&plain) = 1;
    };
    in_parallel(count_and_write, count_and_write);
    if (value.load(relaxed) != 5) return;
    if (kind == "assertion") std::abort();
    if (kind == "crash") raise(SIGUSR2);  // ends the worker
  };
  for (const std::string kind : {"assertion", "crash", "data-race"}) {
    for (std::uint64_t seed = 1; seed <= 16; ++seed) {
      const auto body = [&] { fail_late(kind); };
      const Result found = explore({.strategy = "random", .seed = seed, .shrink = seed % 4 == 0}, body);
      ASSERT_EQ(found.kind, kind) << found.report;
      ASSERT_EQ(explore({.replay = found.token}, body).kind, kind) << "seed " << seed;
    }
  }
}

TEST(StaleRead, ThatWasOnOfferKeepsAnOutdatedTokenUseful) {
  const auto fail_in_one_order = [](bool is_changed) {
    std::atomic<int> value = 0;
    std::atomic<unsigned> turn = 0;
    if (is_changed) turn = 0;
    const auto take_turns = [&] {
      unsigned taken = 0;
      for (int i = 0; i < 7; ++i) {
        value.store(value.load(relaxed) + 1, relaxed);
        taken |= 1U << turn++;
      }
      if (taken == 0b01100101001110) std::abort();
    };
    in_parallel(take_turns, take_turns);
  };
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Result found =
        explore({.strategy = "random", .seed = seed, .executions = 1'000'000, .shrink = false},
                [&] { fail_in_one_order(false); });
    ASSERT_EQ(found.kind, "assertion");
    const Result again = explore({.executions = 50, .shrink = false, .regression = found.token},
                                 [&] { fail_in_one_order(true); });
    EXPECT_EQ(again.kind, "assertion") << "seed " << seed;
  }
}

}  // namespace
}  // namespace plait::test
