/* 2,000 live threads leave the program most of its 1,024 descriptors. */
#include "unchanged.h"
#include <sys/resource.h>

enum { THREADS = 2000, FILES = 900 };
static pthread_barrier_t barrier;

static void *member(void *unused) {
  work(100);
  pthread_barrier_wait(&barrier);
  pthread_barrier_wait(&barrier);
  work(100);
  return NULL;
}

int main(void) {
  static pthread_t threads[THREADS];
  pthread_attr_t attributes;
  CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1024, 1024}) == 0);
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_barrier_init(&barrier, NULL, THREADS + 1);
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], &attributes, member, NULL) == 0);
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < FILES; i++) CHECK(open("/dev/null", O_RDONLY) >= 0);
  pthread_barrier_wait(&barrier);
  for (int i = 0; i < THREADS; i++) join(threads[i]);
  return ok();
}
