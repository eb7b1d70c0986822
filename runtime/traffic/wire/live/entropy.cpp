// Sources of entropy.
#include "traffic/wire/interpose.hpp"
#include "traffic/wire/live/questions.hpp"
#include "traffic/wire/live/readings.hpp"
#include "traffic/wire/stdio_bridge.hpp"

namespace plait::live {

PLAIT_INTERPOSE(ssize_t, getrandom, void* bytes, std::size_t size, unsigned flags) {
  const ssize_t count = PLAIT_NEXT(getrandom)(bytes, size, flags);
  if (count > 0) pass_entropy(bytes, count);
  return count;
}

PLAIT_INTERPOSE(int, getentropy, void* bytes, std::size_t size) {
  const int status = PLAIT_NEXT(getentropy)(bytes, size);
  if (status == 0) pass_entropy(bytes, size);
  return status;
}

PLAIT_INTERPOSE(void, arc4random_buf, void* bytes, std::size_t size) {
  PLAIT_NEXT_UNLESS_ON(arc4random_buf, bytes, size);
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = plait_interposed_getrandom(static_cast<char*>(bytes) + done, size - done, 0);
    if (count < 0 && errno != EINTR) std::abort();
    done += std::max<ssize_t>(count, 0);
  }
}

PLAIT_INTERPOSE(std::uint32_t, arc4random) {
  PLAIT_NEXT_UNLESS_ON(arc4random);
  std::uint32_t word = 0;
  plait_interposed_arc4random_buf(&word, sizeof word);
  return word;
}

PLAIT_INTERPOSE(std::uint32_t, arc4random_uniform, std::uint32_t count) {
  PLAIT_NEXT_UNLESS_ON(arc4random_uniform, count);
  if (count == 0) return 0;
  // Lemire's method. Only the word that it accepts is recorded, which is all that an execution draws.
  std::uint32_t word = 0;
  do {
    PLAIT_NEXT(getrandom)(&word, sizeof word, 0);
  } while (word * count < (0 - count) % count);
  pass_entropy(&word, sizeof word);
  return wire::scale_word(word, count);
}

// std::random_device in libstdc++, which would ask the processor, and in libc++. A library that was loaded
// later is not where dlsym looks.
#define PLAIT_RANDOM_DEVICE(name)                                          \
  PLAIT_INTERPOSE(unsigned, name, void* device) {                          \
    auto* const real = is_on() ? nullptr : PLAIT_NEXT(name);               \
    return real != nullptr ? real(device) : plait_interposed_arc4random(); \
  }

PLAIT_RANDOM_DEVICE(_ZNSt13random_device9_M_getvalEv)
PLAIT_RANDOM_DEVICE(_ZNSt3__113random_deviceclEv)

PLAIT_INTERPOSE(FILE*, fopen, const char* path, const char* mode) {
  PLAIT_NEXT_UNLESS_ON(fopen, path, mode);
  FILE* stream = wire::open_entropy(path, mode);
  return stream != nullptr ? stream : PLAIT_NEXT(fopen)(path, mode);
}

PLAIT_INTERPOSE(FILE*, fopen64, const char* path, const char* mode) {
  return plait_interposed_fopen(path, mode);
}

}  // namespace plait::live
