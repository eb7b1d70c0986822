// Stock that lives in Redis, behind a cache that every read and write passes through.
#pragma once

#include <map>
#include <mutex>
#include <string>

#include "redis.hpp"

class Inventory {
 public:
  explicit Inventory(Redis& redis) : redis_(redis) {}

  long stock(const std::string& item) {
    const std::lock_guard lock(mutex_);
    const auto cached = cache_.find(item);
    return cached != cache_.end() ? cached->second : cache_[item] = redis_.get(item);
  }

#ifndef FIXED
  // The cache is not kept locked during the round trip. So two sales can write their answers to it in the
  // other order than Redis gave them, and the older one stays.
  void sell(const std::string& item, long count) {
    const long left = redis_.add(item, -count);
    const std::lock_guard lock(mutex_);
    cache_[item] = left;
  }
#else
  void sell(const std::string& item, long count) {
    const std::lock_guard lock(mutex_);
    cache_[item] = redis_.add(item, -count);
  }
#endif

 private:
  Redis& redis_;
  std::mutex mutex_;
  std::map<std::string, long> cache_;
};
