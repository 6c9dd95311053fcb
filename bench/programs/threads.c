/* The main thread works beside argv[2] others, which argv[1] says are busy or idle. */
#include "truth.h"

static pthread_barrier_t started;

static void *worker(void *is_busy) {
  pthread_barrier_wait(&started);
  while (!is_busy) pause();
  for (;;) {
    WORK(work, 200);
    truth_item();
  }
  return NULL;
}

int main(int argc, char **argv) {
  MUST(argc == 3);
  long others = strtol(argv[2], NULL, 10);
  pthread_barrier_init(&started, NULL, others + 1);
  truth_begin();
  for (long i = 0; i < others; i++) spawn(worker, !strcmp(argv[1], "busy"));
  worker(&started);
}
