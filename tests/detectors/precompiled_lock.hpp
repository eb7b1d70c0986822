// A lock whose atomics Plait cannot see.
#pragma once

class PrecompiledLock {
 public:
  void lock();
  void unlock();

 private:
  int taken_ = 0;
};
