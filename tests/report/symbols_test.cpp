// Runs scenes.cpp as each compiler built it, and checks the lines and names that reports give.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <pthread.h>

#include <algorithm>
#include <fstream>

#include "report/report.hpp"
#include "report/story/internals.hpp"
#include "report/story/story.hpp"
#include "report/symbols/function_names.hpp"
#include "report/symbols/origin.hpp"
#include "script.hpp"

namespace plait::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Caller {
  const void* address;
  const void* stack_pointer;
};

// Records a scene's locks as the runtime would.
class Recording : public Script {
 public:
  static inline Recording* current = nullptr;

  Recording(const std::string& build, const char* scene) : Script(FailureKind::deadlock) {
    void* module = dlopen((SCENES "/" + build + ".so").c_str(), RTLD_NOW);
    if (module == nullptr) throw std::runtime_error(dlerror());
    current = this;
    outside_ = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    reinterpret_cast<void (*)()>(dlsym(module, scene))();
    current = nullptr;
  }

  void allocate(void* memory, std::size_t size, Caller caller) {
    blocks.push_back({reinterpret_cast<std::uintptr_t>(memory), size, 0, scene_stack(caller)});
  }

  void lock(void* mutex, Caller caller) {
    StackIndex stack = scene_stack(caller);
    TracedObject object{reinterpret_cast<std::uintptr_t>(mutex), ObjectKind::mutex};
    for (const HeapBlock& block : blocks) {
      if (object.address - block.address < block.size) object.block = block;
    }
    auto innermost = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    if (innermost < object.address && object.address < outside_) object.place = {0, stack};
    trace.objects.push_back(object);
    act(0, Op::lock, trace.objects.size() - 1).stack = stack;
  }

  std::vector<HeapBlock> blocks;

 private:
  StackIndex scene_stack(Caller caller) {
    Stack stack = stack_from(caller.address);
    std::erase_if(stack, [&](const Frame& frame) { return frame.cfa > outside_ || frame.cfa == 0; });
    // In place of the runtime's shim, whose frame address is the scene's stack pointer.
    stack.insert(stack.begin(), {0, reinterpret_cast<std::uintptr_t>(caller.stack_pointer)});
    return add(stack);
  }

  std::uintptr_t outside_ = 0;
};

int line_of(const std::string& comment) {
  std::ifstream file(SCENES_SOURCE);
  int number = 1;
  for (std::string line; std::getline(file, line) && !line.ends_with("// " + comment);) ++number;
  return number;
}

std::vector<std::string> object_names(const Script& script) { return Story(script.mapped_trace()).objects; }

class Symbols : public ::testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Builds, Symbols, ::testing::Values("gcc_O0", "gcc_O2", "clang_O0", "clang_O2"),
                         [](const auto& build) { return build.param; });

TEST_P(Symbols, LookThroughInlinedAndStandardFrames) {
  Trace trace = Recording(GetParam(), "nested_calls").mapped_trace();
  Story story(trace);
  const Location& location = story.locations[story.trace.events.at(0).stack];
  std::vector<std::pair<std::string, int>> frames;
  for (const SourceFrame& frame : location.frames) {
    EXPECT_THAT(frame.file, ::testing::EndsWith("/tests/report/scenes.cpp"));
    frames.emplace_back(frame.function, frame.line);
  }
  EXPECT_THAT(frames, ElementsAre(std::pair("shop::Guarded::note", line_of("locks")),
                                  std::pair("shop::Client::send", line_of("sends")),
                                  std::pair("lambda in nested_calls", line_of("in the lambda")),
                                  ::testing::Key("nested_calls")));
  EXPECT_EQ(location.callee, "std::lock_guard::lock_guard");
  EXPECT_FALSE(story.lacks_lines);
}

TEST_P(Symbols, PutALibrarysFrameBesideTheUsers) {
  Recording recording(GetParam(), "library_call");
  recording.trace.failing_thread = 0;
  recording.trace.failing_stack = recording.trace.events.at(0).stack;
  EXPECT_THAT(Report(recording.findings()).text(false),
              HasSubstr("    inside queue.h:4 in queues::push (library queues)\n    at scenes.cpp:" +
                        std::to_string(line_of("calls the library")) + " in library_call\n"));
}

TEST_P(Symbols, NameLocalsByTheirMemberPaths) {
  EXPECT_THAT(object_names(Recording(GetParam(), "locals")),
              ElementsAre("client.wire.mutex", "client.inherited.mutex", "client.grid[1][2].mutex",
                          "client.lanes[3].mutex", "alone"));
}

TEST_P(Symbols, NameALocalInARealignedFrame) {
  EXPECT_THAT(object_names(Recording(GetParam(), "aligned_local")), ElementsAre("padded.mutex"));
}

TEST_P(Symbols, NameGlobals) {
  EXPECT_THAT(object_names(Recording(GetParam(), "globals")),
              ElementsAre("engine_mutex", "shop::global_client.lanes[1].mutex"));
}

TEST_P(Symbols, NameHeapObjectsByTypeAndMember) {
  EXPECT_THAT(
      object_names(Recording(GetParam(), "heap")),
      ElementsAre("Client.wire.mutex", "Base.inherited.mutex", "Guarded#1[2].mutex", "Guarded#2.mutex"));
}

TEST_P(Symbols, NameAThreadAfterItsVariable) {
  Recording recording(GetParam(), "named_thread");
  // std::thread allocates its state in the same call that starts the thread.
  for (const HeapBlock& state : recording.blocks)
    recording.trace.threads.push_back({.spawned = state.allocated});
  EXPECT_THAT(Story(recording.mapped_trace()).threads,
              ElementsAre("main", "sender", "receiver", ::testing::StartsWith("thread@")));
}

TEST(Names, AThreadWithNoVariableIsNamedAfterWhatItRuns) {
  Recording recording("gcc_O0", "globals");
  recording.trace.threads.resize(3);
  recording.trace.threads[2].name = "given";
  recording.trace.events.at(0).thread = 1;
  recording.trace.events.at(1).thread = 2;
  EXPECT_THAT(Story(recording.mapped_trace()).threads, ElementsAre("main", "globals", "given"));
}

TEST(Names, AGivenNameReplacesTheStartOfThePath) {
  Recording recording("gcc_O2", "locals");
  std::uintptr_t wire_mutex = recording.trace.objects.at(0).address;
  recording.trace.names = {{wire_mutex - 8, 8 + sizeof(pthread_mutex_t), "uplink"},
                           {recording.trace.objects.at(4).address, sizeof(pthread_mutex_t), "big lock"}};
  EXPECT_THAT(object_names(recording),
              ElementsAre("uplink.mutex", "client.inherited.mutex", "client.grid[1][2].mutex",
                          "client.lanes[3].mutex", "big lock"));
}

TEST(Names, AreUnique) {
  Script script(FailureKind::deadlock);
  for (const char* name : {"lock", "lock", "lock#2"}) script.object(name);
  EXPECT_THAT(object_names(script), ElementsAre("lock", "lock#3", "lock#2"));
}

TEST(Names, ComeFromSymbolsWithoutDebugInformation) {
  Recording recording("no_debug", "globals");
  EXPECT_THAT(object_names(recording),
              ElementsAre("engine_mutex", ::testing::StartsWith("shop::global_client+")));
  Findings findings = recording.findings();
  std::string text = Report(findings).text(false);
  EXPECT_THAT(text, HasSubstr("shop::Guarded::note"));
  EXPECT_THAT(text, HasSubstr("Compile with -g"));
}

TEST(Names, OfSymbolsLoseTheirTypes) {
  EXPECT_EQ(readable_symbol("_ZNK6BufferISt6vectorIiSaIiEEE3getEv.cold"), "Buffer::get");
  EXPECT_EQ(readable_symbol("_Z5twiceIiET_S0_"), "twice");
  EXPECT_EQ(readable_symbol("_ZN3LogIiElsEi"), "Log::operator<<");
  EXPECT_EQ(readable_symbol("_ZGVZ5scalevE5value"), "scale::value");
  EXPECT_EQ(readable_symbol("_ZZ4mainENKUlvE_clEv"), "lambda in main");
  EXPECT_EQ(readable_symbol("_ZNSt6thread11_State_implINS_8_InvokerISt5tupleIJZ4mainEUlvE_EEEEE6_M_runEv"),
            "lambda in main");
}

TEST(Names, OfTestsHideTheClassThatTheMacroMade) {
  EXPECT_EQ(without_test_class("Queue_IsFair_Test::plait_body"), "the test");
  EXPECT_EQ(without_test_class("lambda in shop::Queue_IsFair_Test::TestBody"), "lambda in the test");
  EXPECT_EQ(without_test_class("Queue::push"), "Queue::push");
}

TEST(Names, OfFacilitiesComeFromTheCallThatTheUserMade) {
  auto facility = [](const char* callee) { return std::string(facility_at({.callee = callee})); };
  EXPECT_EQ(facility("std::future::get"), "future");
  EXPECT_EQ(facility("std::__shared_ptr::reset"), "shared_ptr");
  EXPECT_EQ(facility("std::async"), "async");
  EXPECT_EQ(facility("std::__atomic_base::fetch_add"), "");
  EXPECT_EQ(facility(""), "");
}

TEST(Origins, TellTheUsersCodeFromLibraries) {
  EXPECT_EQ(origin_of_source("/usr/src/app/main.cpp").owner, Owner::user);
  EXPECT_EQ(origin_of_source("/usr/lib/llvm-19/include/c++/v1/mutex").owner, Owner::standard);
  EXPECT_EQ(origin_of_source("/usr/include/gtest/gtest.h").owner, Owner::standard);
  EXPECT_EQ(origin_of_source("/usr/include/spdlog/logger.h").library, "spdlog");
  EXPECT_EQ(origin_of_source("/app/build/_deps/concurrent-queue-src/queue.h").library, "concurrent-queue");
  EXPECT_EQ(origin_of_module("/usr/lib/x86_64-linux-gnu/libleveldb.so.1.23").library, "libleveldb");
  EXPECT_EQ(origin_of_module("/app/build/libplait.so.0").owner, Owner::plait);
  EXPECT_EQ(origin_of_module("/usr/lib/libboost_context.so.1.74.0").owner, Owner::standard);
  EXPECT_EQ(origin_of_module("/app/build/libshop.so").owner, Owner::user);
}

}  // namespace
}  // namespace plait::test

// The linker gives these names to the calls that it redirects.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  plait::test::Recording::current->lock(mutex, {__builtin_return_address(0), __builtin_dwarf_cfa()});
  return pthread_mutex_lock(mutex);
}

extern "C" void* __wrap__Znwm(std::size_t size) {
  void* memory = operator new(size);
  plait::test::Recording::current->allocate(memory, size,
                                            {__builtin_return_address(0), __builtin_dwarf_cfa()});
  return memory;
}
// NOLINTEND(bugprone-reserved-identifier)
