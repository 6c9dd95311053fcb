/* A thread cancelled in pthread_cond_wait cleans up with the mutex held. */
#include "unchanged.h"

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static int cleaned;

static void clean(void *unused) {
  work(500);
  cleaned++;
  CHECK(pthread_mutex_unlock(&lock) == 0);
}

static void *waiter(void *unused) {
  work(500);
  pthread_mutex_lock(&lock);
  pthread_cleanup_push(clean, NULL);
  for (;;) pthread_cond_wait(&never, &lock);
  pthread_cleanup_pop(0);
  return NULL;
}

int main(void) {
  for (int i = 1; i <= 120; i++) {
    pthread_t thread = spawn(waiter, 0);
    busy(2);
    CHECK(pthread_cancel(thread) == 0);
    CHECK(join(thread) == PTHREAD_CANCELED);
    CHECK(cleaned == i);
  }
  return ok();
}
