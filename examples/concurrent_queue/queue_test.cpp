// moodycamel's lock-free queue, as Debian ships it in libconcurrentqueue-dev.
//
// The queue keeps each producer's items in order, but not those of different producers, even when one
// enqueues strictly after another. So an end marker from another thread can overtake the work that it was
// meant to follow. ConcurrentQueue.EndMarkerComesLast fails, as it should.
#include <blockingconcurrentqueue.h>

#include <plait/gtest.hpp>
#include <thread>

using Queue = moodycamel::BlockingConcurrentQueue<int>;

constexpr int kEnd = 0;

template <class Enqueue>
void produce_and_consume(Queue& queue, Enqueue enqueue) {
  std::thread consumer([&] {
    int sum = 0;
    for (int item = kEnd; queue.wait_dequeue(item), item != kEnd;) sum += item;
    EXPECT_EQ(sum, 3);
  });
  enqueue(1);
  enqueue(2);
  std::thread closer([&] { enqueue(kEnd); });
  closer.join();
  consumer.join();
}

PLAIT_TEST(ConcurrentQueue, EndMarkerComesLast) {
  Queue queue;
  produce_and_consume(queue, [&](int item) { queue.enqueue(item); });
}

// Threads that take turns with one token count as one producer.
PLAIT_TEST(ConcurrentQueue, EndMarkerComesLastWithOneToken) {
  Queue queue;
  const moodycamel::ProducerToken token(queue);
  produce_and_consume(queue, [&](int item) { queue.enqueue(token, item); });
}
