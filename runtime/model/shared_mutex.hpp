// Reader-writer locks. Each call returns pthread's error code.
#pragma once

#include <pthread.h>

#include "model/primitive.hpp"

namespace plait {

class SharedMutex : public Primitive {
 public:
  enum class Mode : std::uint8_t { shared, exclusive };

  SharedMutex(Execution& execution, pthread_rwlock_t* handle)
      : Primitive(execution, handle, ObjectKind::shared_mutex), handle_(*handle) {}

  int lock(Mode mode, Time deadline);
  int try_lock(Mode mode);
  int unlock();
  int destroy();

 private:
  [[nodiscard]] bool is_free_for(Mode mode) const;
  [[nodiscard]] bool is_mine() const;
  [[nodiscard]] VectorClock& readers_released() const;
  void take(Mode mode);

  pthread_rwlock_t& handle_;
};

}  // namespace plait
