/* A fixed amount of work in two phases, each with a line of its own. */
#include "truth.h"

int main(void) {
  truth_begin();
  long items = (long)(truth_seconds * 1000) + 3;
  for (long i = 0; i < items; i++) {
    if (i < items / 3) {
      WORK(load, 1200);
    } else {
      WORK(query, 600);
    }
    WORK(log, 200);
    POINT("item");
  }
  printf("%.3f\n", (truth_now() - truth_start) / items);
}
