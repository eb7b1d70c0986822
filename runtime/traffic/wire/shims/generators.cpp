// OpenSSL's generator mixes in the process id and addresses, so recording its entropy would not bring its
// output back. What programs draw from it, such as the nonce of a login, comes from the kernel instead.
#include <sys/random.h>
#include <unistd.h>

#include <cerrno>

#include "traffic/wire/interpose.hpp"
#include "traffic/wire/lookups.hpp"
#include "traffic/wire/streams.hpp"

namespace plait::wire {
namespace {

// `real` is null if the library was loaded where dlsym does not look.
int draw(int (*real)(unsigned char*, int), unsigned char* bytes, int size) {
  if (real != nullptr && !stands_in()) return real(bytes, size);
  entropy_source = sources::kGenerator;
  ssize_t count = 0;
  for (ssize_t done = 0; done < size && count >= 0; done += count)
    count = TEMP_FAILURE_RETRY(getrandom(bytes + done, size - done, 0));
  entropy_source = sources::kEntropy;
  return count >= 0 ? 1 : 0;
}

}  // namespace

PLAIT_INTERPOSE(int, RAND_bytes, unsigned char* bytes, int size) {
  return draw(PLAIT_NEXT(RAND_bytes), bytes, size);
}

}  // namespace plait::wire
