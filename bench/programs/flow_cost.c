/* Prints the time of one flow of three steps, of the same flow suspended before each step, and of
 * one read of the clock, in nanoseconds. They take turns, and each figure is a median. */
#include "causal.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TURNS = 101, REPEATS = 5000 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void direct_flow(void) {
  causal_flow flow = CAUSAL_FLOW_BEGIN("direct");
  CAUSAL_FLOW_STEP(flow, "parse");
  CAUSAL_FLOW_STEP(flow, "query");
  CAUSAL_FLOW_STEP(flow, "reply");
  CAUSAL_FLOW_END(flow);
}

static void queued_flow(void) {
  causal_flow flow = CAUSAL_FLOW_BEGIN("queued");
  CAUSAL_FLOW_SUSPEND(flow);
  CAUSAL_FLOW_STEP(flow, "parse");
  CAUSAL_FLOW_SUSPEND(flow);
  CAUSAL_FLOW_STEP(flow, "query");
  CAUSAL_FLOW_SUSPEND(flow);
  CAUSAL_FLOW_STEP(flow, "reply");
  CAUSAL_FLOW_END(flow);
}

static void read_clock(void) { now(); }

static int compare(const void *first, const void *second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

int main(void) {
  static void (*volatile const subjects[])(void) = {direct_flow, queued_flow, read_clock};
  enum { SUBJECTS = sizeof subjects / sizeof *subjects };
  static double times[SUBJECTS][TURNS];
  for (int turn = 0; turn < TURNS; turn++) {
    for (int subject = 0; subject < SUBJECTS; subject++) {
      double start = now();
      for (int i = 0; i < REPEATS; i++) subjects[subject]();
      times[subject][turn] = (now() - start) / REPEATS;
    }
  }
  for (int subject = 0; subject < SUBJECTS; subject++) {
    qsort(times[subject], TURNS, sizeof(double), compare);
    printf("%.2f\n", times[subject][TURNS / 2]);
  }
  return 0;
}
