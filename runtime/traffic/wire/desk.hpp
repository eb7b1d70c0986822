// What passes between `plait traffic` and the processes that it runs. A process connects to the command's
// desk for each question. Readings of clocks are too many for that, and go through shared memory.
#pragma once

#include <pthread.h>

#include <optional>
#include <vector>

#include "support/descriptor.hpp"
#include "support/real.hpp"
#include "traffic/recording/json.hpp"
#include "traffic/wire/streams.hpp"

namespace plait::wire {

struct Message {
  recording::Json fields;
  std::vector<Descriptor> files;
};

bool send_message(int socket, const recording::Json& fields, const std::vector<int>& files = {});
// Empty at the end, on an error, and if a socket that does not block has nothing yet.
std::optional<Message> receive_message(int socket);

// While recording: what has been read and not yet written to the file.
struct ReadingLog {
  // Followed by its bytes.
  struct Entry {
    StreamName stream;
    std::uint32_t process;
    std::uint32_t size;
  };

  // Its holder may be killed at any time. A sanitizer must not see it, since its own allocator reads clocks.
  class Lock {
   public:
    explicit Lock(ReadingLog& log) : mutex_(log.mutex) {
      if (PLAIT_REAL_AS(int(pthread_mutex_t*), pthread_mutex_lock)(&mutex_) == EOWNERDEAD)
        pthread_mutex_consistent(&mutex_);
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() { PLAIT_REAL_AS(int(pthread_mutex_t*), pthread_mutex_unlock)(&mutex_); }

   private:
    pthread_mutex_t& mutex_;
  };

  pthread_mutex_t mutex;
  std::size_t size;
  char bytes[1 << 20];
};

// In replay, a process gets a file with so many of these, in order, and then their bytes.
struct StreamPlace {
  StreamName stream;
  std::uint64_t offset;
  std::uint64_t size;
};

}  // namespace plait::wire
