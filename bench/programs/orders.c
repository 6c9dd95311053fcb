/* orders MICROSECONDS: serves orders of that length, beside a thread that nothing waits for.
 * Each order passes a header point, a function and a library call. */
#include "../truth/truth.h"

#include <semaphore.h>

static sem_t shipped;

static void *scrub(void *unused) {
  for (;;) WORK(scrub, 1000);
  return unused;
}

__attribute__((noipa)) static void ship_order(void) {
  sem_post(&shipped);
  truth_item();
}

int main(int argc, char **argv) {
  double micros = strtod(truth_argument(argc, argv, "1000"), NULL);
  sem_init(&shipped, 0, 0);
  truth_begin();
  spawn(scrub, 0);
  for (;;) {
    WORK(price, 0.6 * micros);
    WORK(pack, 0.4 * micros);
    ship_order();
  }
}
