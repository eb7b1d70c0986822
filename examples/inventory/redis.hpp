// One connection to Redis, which any number of threads may share.
#pragma once

#include <hiredis/hiredis.h>

#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

class Redis {
 public:
  explicit Redis(int port) : context_(redisConnect("127.0.0.1", port), redisFree) {
    if (context_ == nullptr) throw std::bad_alloc();
    if (context_->err != 0) throw std::runtime_error(context_->errstr);
  }

  long get(const std::string& key) { return command("GET %s", key.c_str()); }
  void set(const std::string& key, long value) { command("SET %s %ld", key.c_str(), value); }
  // Returns the new value.
  long add(const std::string& key, long amount) { return command("INCRBY %s %ld", key.c_str(), amount); }

 private:
  template <class... Arguments>
  long command(const char* format, Arguments... arguments) {
    const std::lock_guard lock(mutex_);
    const std::unique_ptr<redisReply, void (*)(void*)> reply(
        static_cast<redisReply*>(redisCommand(context_.get(), format, arguments...)), freeReplyObject);
    if (reply == nullptr) throw std::runtime_error(context_->errstr);
    if (reply->type == REDIS_REPLY_ERROR) throw std::runtime_error(reply->str);
    return reply->type == REDIS_REPLY_STRING ? std::stol(reply->str) : reply->integer;
  }

  std::mutex mutex_;
  std::unique_ptr<redisContext, void (*)(redisContext*)> context_;
};
