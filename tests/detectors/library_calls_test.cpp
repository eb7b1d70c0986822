// Races on what the C and C++ libraries touch for the program: each is found, and its near miss is left
// alone.
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <list>
#include <mutex>
#include <set>
#include <utility>
#include <vector>

#include "checks.hpp"
#include "outcomes.hpp"

namespace plait::test {
namespace {

using enum std::memory_order;

TEST(Races, IncludeMemcpyAndMemset) {
  const auto overlap = [](std::size_t cleared) {
    char shared[200] = {};
    char copy[100];
    in_parallel([&] { std::memset(shared, 1, cleared); },
                [&] { std::memcpy(escape(copy), shared + 100, 100); });
  };
  EXPECT_EQ(failure_of([&] { overlap(101); }), "data-race");
  EXPECT_EQ(failure_of([&] { overlap(100); }), "none");
}

// Each call is made on "abcdef", beside a write of the last byte that it touches, and then of the next.
TEST(Races, IncludeJustTheBytesThatAStringFunctionTouches) {
  struct Call {
    std::size_t touched;
    long (*make)(char* text, const char* abcx, std::size_t three);
  };
#define CALL(touched, call)                                                                         \
  {touched, [](char* text, [[maybe_unused]] const char* abcx, [[maybe_unused]] std::size_t three) { \
     return (long)(call);                                                                           \
   }}
  const Call calls[] = {CALL(3, memcmp(text, abcx, three)),
                        CALL(4, strcmp(text, abcx)),
                        CALL(3, strncmp(abcx, text, three)),
                        CALL(4, strcasecmp(text, abcx)),
                        CALL(2, memchr(text, 'b', three)),
                        CALL(3, strchr(text, abcx[2])),
                        CALL(7, strchr(text, abcx[3])),
                        CALL(7, strlen(text)),
                        CALL(3, strnlen(text, three)),
                        CALL(7, strstr(text, abcx)),
                        CALL(7, strdup(text)),
                        CALL(5, strcpy(text, abcx)),
                        CALL(9, strncpy(text, abcx, three * 3)),
                        CALL(11, strcat(text, abcx)),
                        CALL(10, strncat(text, abcx, three)),
                        CALL(3, mempcpy(text, abcx, three)),
                        CALL(3, snprintf(text, three, "%s!", abcx)),
                        CALL(6, sprintf(text, "%s!", abcx)),
                        CALL(3, __builtin___memcpy_chk(text, abcx, three, 20)),
                        CALL(3, __builtin___memset_chk(text, 1, three, 20)),
                        CALL(6, __builtin___snprintf_chk(text, three * 3, 1, 20, "%s!", abcx))};
  for (const Call& call : calls) {
    for (const std::size_t place : {call.touched - 1, call.touched}) {
      const auto body = [&] {
        char text[20] = "abcdef";
        const char same = text[place];
        in_parallel([&] { call.make(text, "abcx", 3); }, [&] { *escape(&text[place]) = same; });
      };
      EXPECT_EQ(failure_of(body, {.shrink = false}), place < call.touched ? "data-race" : "none")
          << "call " << &call - calls;
    }
  }
}

TEST(Races, DoNotReachIntoANewMappingAtAnOldAddress) {
  const auto map_a_page = [](bool shares) {
    std::atomic<int> done = 0;
    const auto map = [] {
      return mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    };
    void* const shared = map();
    const auto use = [&] {
      done.load(relaxed);
      void* const own = map();
      racy_increment(*static_cast<int*>(shares ? shared : own));
      munmap(own, 1);
      done.fetch_add(1, relaxed);
    };
    in_parallel(use, use);
  };
  EXPECT_EQ(failure_of([&] { map_a_page(false); }), "none");
  EXPECT_EQ(failure_of([&] { map_a_page(true); }), "data-race");
}

TEST(Races, IncludeTheLinksOfListsAndTrees) {
  const auto use_list = [](bool locks) {
    std::list<int> items{1, 2, 3};
    std::mutex mutex;
    const auto rotate = [&] {
      const auto lock = locks ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
      items.splice(items.begin(), items, std::prev(items.end()));
    };
    in_parallel(rotate, rotate);
  };
  EXPECT_EQ(failure_of([&] { use_list(false); }), "data-race");
  EXPECT_EQ(failure_of([&] { use_list(true); }), "none");
  const auto use_set = [](bool inserts) {
    std::set<int> keys{1, 2};
    const auto walk = [&] { EXPECT_GE(std::distance(keys.begin(), keys.end()), 2); };
    in_parallel([&] { inserts ? void(keys.insert(3)) : walk(); }, [&] { EXPECT_TRUE(keys.contains(2)); });
  };
  EXPECT_EQ(failure_of([&] { use_set(true); }), "data-race");
  EXPECT_EQ(failure_of([&] { use_set(false); }), "none");
}

TEST(Races, IncludeTheBytesThatAReadFillsAndAnUnmapping) {
  const auto peek_during_read = [](std::size_t position) {
    int ends[2];
    int buffer[2] = {};
    ASSERT_EQ(pipe(ends), 0);
    ASSERT_EQ(write(ends[1], buffer, sizeof(int)), sizeof(int));
    in_parallel([&] { EXPECT_GT(read(ends[0], buffer, sizeof buffer), 0); },
                [&] { racy_peek(buffer[position]); });
  };
  EXPECT_EQ(failure_of([&] { peek_during_read(0); }), "data-race");
  EXPECT_EQ(failure_of([&] { peek_during_read(1); }), "none");
  EXPECT_THAT(failure_of([] {
                void* page = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                std::mutex mutex;
                void* shared = page;
                const auto take = [&] {
                  const std::lock_guard lock(mutex);
                  return std::exchange(shared, nullptr);
                };
                in_parallel(
                    [&] {
                      if (const void* taken = take()) racy_peek(*static_cast<const int*>(taken));
                    },
                    [&] {
                      take();
                      munmap(page, 4096);
                    });
              }),
              testing::AnyOf("data-race", "crash"));
}

TEST(Races, IncludeLargeFills) {
  constexpr std::size_t kHalf = 1 << 16;
  const auto fill_beside = [](std::size_t start, std::size_t size) {
    std::vector<char> bytes(2 * kHalf);
    in_parallel([&] { std::memset(bytes.data(), 1, kHalf); }, [&] { std::memset(&bytes[start], 2, size); });
  };
  for (const std::size_t size : {std::size_t{1}, kHalf}) {
    EXPECT_EQ(failure_of([&] { fill_beside(kHalf - 1, size); }), "data-race");
    EXPECT_EQ(failure_of([&] { fill_beside(kHalf, size); }), "none");
  }
}

}  // namespace
}  // namespace plait::test
