/* Two threads, each taking a mutex of its own every 200 ns. */
#include "truth.h"

static void *worker(void *unused) {
  pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  for (;;) {
    for (int i = 0; i < 1000; i++) {
      pthread_mutex_lock(&lock);
      WORK(inside, 0.2);
      pthread_mutex_unlock(&lock);
    }
    truth_item();
  }
  return unused;
}

int main(void) {
  truth_begin();
  spawn(worker, 0);
  worker(NULL);
}
