// A reader races with a thread that frees what it reads, unless KEEPS. With LOGS the code has moved.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static int* _Atomic limit;
static _Atomic unsigned reads = 4000000000;
static _Atomic signed char trend = -3;
static _Atomic float share = 1.5F;

static void* read_limit(void* result) {
  const int* mine = limit;
  ++reads;
  *(int*)result = *mine;
  return NULL;
}

#ifdef LOGS
static void greet(void) { puts("starting"); }
#else
#define greet()
#endif

int main(void) {
  greet();
  int result = 0;
  limit = calloc(1, sizeof(int));
  share = share * trend;
  pthread_t reader;
  pthread_create(&reader, NULL, read_limit, &result);
  int* old = atomic_exchange(&limit, calloc(1, sizeof(int)));
#ifndef KEEPS
  free(old);
#endif
  pthread_join(reader, NULL);
}
