/* Support for programs whose requests are flows. At the end they print the latency that
 * TRUTH_METRIC names, in microseconds: mean (the default), p50, p90 or p99. */
#pragma once
#include "truth.h"

#include <sys/prctl.h>

/* One request in this many takes a slow path, which therefore sets the p99. */
enum { RARE_EVERY = 25, MOST_LATENCIES = 1 << 20 };

struct request {
  causal_flow flow;
  double arrived;
  long number;
};

static inline struct request request_begin(long number) {
  causal_flow flow = CAUSAL_FLOW_BEGIN("request");
  return (struct request){flow, truth_now(), number};
}

static inline int request_is_rare(const struct request *request) {
  return request->number % RARE_EVERY == RARE_EVERY / 2;
}

/* Sleeps for half to one and a half times `micros`. The pattern soon repeats, so that a short run
 * meets the same arrivals as a long one. */
static inline void sleep_around(double micros, long number) {
  double share = 0.5 + (double)(number * 8 % RARE_EVERY) / (RARE_EVERY - 1);
  nanosleep(&(struct timespec){.tv_nsec = (long)(micros * share * 1000)}, NULL);
}

static inline void flows_begin(void) {
  prctl(PR_SET_TIMERSLACK, 1);
  truth_begin();
}

static inline int compare_latencies(const void *first, const void *second) {
  double a = *(const double *)first, b = *(const double *)second;
  return (a > b) - (a < b);
}

static inline double percentile(double *times, long count, long percent) {
  qsort(times, count, sizeof *times, compare_latencies);
  return times[count * percent / 100];
}

static inline double latency_metric(double *latencies, long count) {
  const char *metric = getenv("TRUTH_METRIC");
  if (metric && metric[0] == 'p') return percentile(latencies, count, strtol(metric + 1, NULL, 10));
  double total = 0;
  for (long i = 0; i < count; i++) total += latencies[i];
  return total / (double)count;
}

/* For one thread at a time. Once the time is up, prints the metric and exits. */
static inline void request_end(const struct request *request) {
  static double latencies[MOST_LATENCIES];
  static long count;
  double now = truth_now();
  CAUSAL_FLOW_END(request->flow);
  latencies[count++] = now - request->arrived;
  if (count < MOST_LATENCIES && (now - truth_start < truth_seconds * 1e6 || count % RARE_EVERY))
    return;
  printf("%.3f\n", latency_metric(latencies, count));
  exit(0);
}
