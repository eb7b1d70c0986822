// A pool that runs every task it was given before it shuts down, and a careless way to shut it down.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

class Pool {
 public:
  explicit Pool(int size) {
    workers_.reserve(size);
    for (int i = 0; i < size; ++i) workers_.emplace_back([this] { work(); });
  }

  void submit(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_one();
  }

  // The flag is atomic, so this has no data race. But a worker that has just found the flag clear, and has
  // not begun to wait, misses the notification and sleeps for ever.
  void shut_down_without_lock() {
    stopping_ = true;
    join_workers();
  }

  // The mutex keeps the change out of the gap between a worker's check and its wait.
  void shut_down() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    join_workers();
  }

 private:
  void work() {
    for (;;) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
      if (tasks_.empty()) return;
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
  }

  void join_workers() {
    changed_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::atomic<bool> stopping_ = false;
  std::vector<std::thread> workers_;
};
