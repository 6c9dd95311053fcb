/* Asynchronous cancellation ends a thread anywhere, and runs its cleanup. */
#include "unchanged.h"
#include <semaphore.h>

static sem_t started;
static _Atomic int cleanups;

static void clean(void *unused) { cleanups++; }

static void *compute(void *unused) {
  pthread_cleanup_push(clean, NULL);
  sem_post(&started);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;) spin(100);
  pthread_cleanup_pop(0);
}

int main(void) {
  sem_init(&started, 0, 0);
  for (int i = 1; i <= 100; i++) {
    pthread_t thread = spawn(compute, 0);
    CHECK(sem_wait(&started) == 0);
    work(1500 + i * 10);
    CHECK(pthread_cancel(thread) == 0 && join(thread) == PTHREAD_CANCELED && cleanups == i);
  }
  return ok();
}
