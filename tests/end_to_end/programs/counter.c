// A lost update in C11, which only the compiler's hooks can show.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int count;

static void* increment(void* unused) {
  atomic_store(&count, atomic_load(&count) + 1);
  return unused;
}

int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, increment, NULL);
  increment(NULL);
  pthread_join(other, NULL);
  assert(count == 2);
}
