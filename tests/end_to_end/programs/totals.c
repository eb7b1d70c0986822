// A race on numbers that an optimiser would update as one wide vector.
#include <pthread.h>

long totals[4];
long amounts[4];

static void* count(void* unused) {
  for (int i = 0; i < 4; ++i) totals[i] += amounts[i];
  return unused;
}

int main(void) {
  pthread_t other;
  pthread_create(&other, NULL, count, NULL);
  count(NULL);
  pthread_join(other, NULL);
}
