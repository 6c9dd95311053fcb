/* As forkjoin.c, but each thread lives for less than a sampling period. */
#include "truth.h"

static void *task(void *is_long) {
  if (is_long) {
    WORK(longer, 500);
  } else {
    WORK(shorter, 100);
  }
  return NULL;
}

int main(void) {
  truth_begin();
  for (;;) {
    pthread_t a = spawn(task, 1), b = spawn(task, 0);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    truth_item();
  }
}
