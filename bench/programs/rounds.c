/* CPU-bound: two threads per round, of 30 ms and 15 ms. */
#include "truth.h"

static void *longer(void *unused) {
  WORK(longer, 30000);
  return unused;
}

static void *shorter(void *unused) {
  WORK(shorter, 15000);
  return unused;
}

int main(void) {
  truth_begin();
  for (;;) {
    pthread_t a = spawn(longer, 0), b = spawn(shorter, 0);
    pthread_join(a, NULL);
    pthread_join(b, NULL);
    truth_item();
  }
}
