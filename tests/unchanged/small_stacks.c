// build: -Wl,-z,now
/* Threads with PTHREAD_STACK_MIN stacks can use half of that themselves. */
#include "unchanged.h"
#include <limits.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *worker(void *unused) {
  size_t size = PTHREAD_STACK_MIN / 2;
  volatile char used[size];
  for (size_t at = size; at--;) used[at] = 1;
  for (int i = 0; i < 150; i++) {
    work(900);
    pthread_mutex_lock(&lock);
    spin(100);
    pthread_mutex_unlock(&lock);
  }
  CHECK(used[0] == 1);
  return NULL;
}

int main(void) {
  pthread_t threads[4];
  pthread_attr_t attributes;
  work(1); /* The first visit to a progress point may need a deep stack. */
  pthread_attr_init(&attributes);
  CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
  for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], &attributes, worker, NULL) == 0);
  for (int i = 0; i < 4; i++) join(threads[i]);
  return ok();
}
