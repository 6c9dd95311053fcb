/* A timed wait on a CLOCK_MONOTONIC condition variable honours that clock. */
#include "unchanged.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed;
static int done;

static int64_t now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}

static int wait_until(int64_t nanos) {
  struct timespec deadline = {nanos / 1000000000, nanos % 1000000000};
  return pthread_cond_timedwait(&changed, &lock, &deadline);
}

static void *finisher(void *unused) {
  busy(300);
  pthread_mutex_lock(&lock);
  done = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&lock);
  return NULL;
}

int main(void) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
  pthread_cond_init(&changed, &attributes);
  pthread_mutex_lock(&lock);
  pthread_t other = spawn(finisher, 0);
  for (int i = 0; i < 50; i++) {
    busy(1);
    int64_t deadline = now() + 2000000;
    int result;
    while ((result = wait_until(deadline)) == 0) continue;
    CHECK(result == ETIMEDOUT && now() >= deadline);
  }
  while (!done) CHECK(wait_until(now() + INT64_C(60000000000)) == 0);
  pthread_mutex_unlock(&lock);
  join(other);
  return ok();
}
