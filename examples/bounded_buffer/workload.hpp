// Producers and consumers that never stop.
#pragma once

#include <thread>
#include <vector>

template <class Queue>
void producer(Queue& buffer) {
  for (;;) buffer.put(1);
}

template <class Queue>
void consumer(Queue& buffer) {
  for (;;) buffer.get();
}

template <class Queue>
void run_for_ever(Queue& buffer, int producers, int consumers) {
  std::vector<std::thread> threads;
  threads.reserve(producers + consumers);
  while (producers-- > 0) threads.emplace_back([&] { producer(buffer); });
  while (consumers-- > 0) threads.emplace_back([&] { consumer(buffer); });
  for (std::thread& thread : threads) thread.join();
}
