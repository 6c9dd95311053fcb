/* Two unequal threads meet at a barrier every argv[1] microseconds. */
#include "truth.h"

static pthread_barrier_t barrier;
static long grain;

static void *helper(void *unused) {
  for (;;) {
    WORK(shorter, grain / 2.0);
    pthread_barrier_wait(&barrier);
  }
  return unused;
}

int main(int argc, char **argv) {
  grain = strtol(truth_argument(argc, argv, "4000"), NULL, 10);
  pthread_barrier_init(&barrier, NULL, 2);
  truth_begin();
  spawn(helper, 0);
  for (;;) {
    WORK(longer, grain);
    pthread_barrier_wait(&barrier);
    truth_item();
  }
}
