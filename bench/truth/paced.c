/* A loop that keeps to absolute deadlines: a faster frame only leaves more slack. */
#include "truth.h"

enum { FRAME_NS = 4000000, SECOND_NS = 1000000000 };

int main(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  truth_begin();
  for (;;) {
    WORK(frame, 2000);
    long nanos = deadline.tv_nsec + FRAME_NS;
    deadline = (struct timespec){deadline.tv_sec + nanos / SECOND_NS, nanos % SECOND_NS};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    truth_item();
  }
}
