/* A thread wakes from a timed wait now and then, holding a mutex that the worker needs too. */
#include "truth.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void *keep_house(void *unused) {
  pthread_mutex_lock(&lock);
  for (struct timespec when;;) {
    clock_gettime(CLOCK_REALTIME, &when);
    long nanos = when.tv_nsec + 10000000;
    when = (struct timespec){when.tv_sec + nanos / 1000000000, nanos % 1000000000};
    while (!pthread_cond_timedwait(&never, &lock, &when)) continue;
  }
  return unused;
}

int main(void) {
  truth_begin();
  spawn(keep_house, 0);
  for (;;) {
    WORK(compute, 1000);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    truth_item();
  }
}
