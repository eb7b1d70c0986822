// Stands for a user's program. symbols_test.cpp finds lines here by the comments at their ends.
#include <array>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace shop {

struct Guarded {
  int events = 0;
  std::mutex mutex;

  void note() {
    std::lock_guard lock(mutex);  // locks
    ++events;
  }
};

struct Base {
  Guarded inherited;
};

template <class Tag>
struct Client : Base {
  std::condition_variable changed;
  Guarded wire;
  Guarded grid[2][3];
  std::array<Guarded, 4> lanes;

  void send() {
    wire.note();  // sends
    ++wire.events;
  }
};

Client<int> global_client;

}  // namespace shop

namespace {

std::mutex engine_mutex;

}  // namespace

namespace queues {
void push();
}

extern "C" {

void library_call() {
  queues::push();  // calls the library
  shop::global_client.wire.note();
}

void nested_calls() {
  shop::Client<int> client;
  auto run = [&] {
    client.send();  // in the lambda
    ++client.wire.events;
  };
  run();
}

void locals() {
  shop::Client<int> client;
  client.wire.note();
  client.inherited.note();
  client.grid[1][2].note();
  client.lanes[3].note();
  std::mutex alone;
  std::lock_guard lock(alone);
}

void aligned_local() {
  alignas(128) shop::Guarded padded;
  padded.note();
}

void globals() {
  std::lock_guard lock(engine_mutex);
  shop::global_client.lanes[1].note();
}

void heap() {
  auto unique = std::make_unique<shop::Client<int>>();
  unique->wire.note();
  auto shared = std::make_shared<shop::Base>();
  shared->inherited.note();
  std::vector<shop::Guarded> many(3);
  many[2].note();
  std::unique_ptr<shop::Guarded> plain(new shop::Guarded);  // NOLINT(modernize-make-unique)
  plain->note();
}

void named_thread() {
  std::thread sender([] {});
  sender.join();
  std::thread receiver([] {
    // The call that starts it belongs to a later line than the variable.
  });
  receiver.join();
  std::thread([] {}).join();
}
}

#line 3 "/usr/include/queues/queue.h"
void queues::push() {
  std::lock_guard lock(engine_mutex);
  ++shop::global_client.wire.events;
}
