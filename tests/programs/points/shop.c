/* shop THREADS ORDERS WORK: each thread serves that many orders. Has no point of its own. */
#include "work.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_THREADS = 64, ITEMS = 50 };

static long orders, units;
static volatile long stamps;

__attribute__((always_inline)) static inline void stamp(void) { stamps++; }
__attribute__((noipa)) static void weigh_item(void) { work(units / ITEMS); }
__attribute__((noipa)) static void refund_order(void) { abort(); }

__attribute__((noipa)) static void serve_order(void) {
  for (int i = 0; i < ITEMS; i++) weigh_item();
  stamps++; /* served */

  if (units < 0) refund_order();
}

static void *serve_all(void *unused) {
  for (long i = 0; i < orders; i++) {
    serve_order();
    if (write(STDOUT_FILENO, "", 0) < 0) abort();
  }
  return unused;
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  pthread_t threads[MOST_THREADS];
  long count = strtol(argv[1], NULL, 10);
  orders = strtol(argv[2], NULL, 10);
  units = strtol(argv[3], NULL, 10);
  stamp(), stamp(), stamp(), stamp(), stamp();
  for (long i = 1; i < count; i++) pthread_create(&threads[i], NULL, serve_all, NULL);
  serve_all(NULL);
  for (long i = 1; i < count; i++) pthread_join(threads[i], NULL);
  printf("served %ld\n", count * orders);
}
